
// Files can be dropped, and are sent one to a request, so that there is no limit on their number or total size.
/* global announce */
function sendFilesSingly(form) {
  const AT_ONCE = 3;
  const input = form.elements.files;
  const zone = form.querySelector(".drop");
  const list = document.getElementById("file-list");
  const problem = document.getElementById("problem");
  let entries = [];
  let sending = false;

  function show(entry, { state, message, url }) {
    Object.assign(entry, { state, url });
    entry.row.className = state;
    const text = url ? Object.assign(document.createElement("a"), { href: url, textContent: message }) : message;
    entry.row.lastChild.replaceChildren(text);
  }

  function listChosen() {
    if (sending) return;
    entries = [...input.files].map((file) => {
      const row = document.createElement("li");
      row.append(Object.assign(document.createElement("bdi"), { textContent: file.name }), " ");
      row.append(document.createElement("span"));
      const entry = { file, row };
      show(entry, { state: "chosen", message: "Ready to send." });
      offerRemoval(entry);
      return entry;
    });
    list.replaceChildren(...entries.map((entry) => entry.row));
    list.hidden = !entries.length;
  }

  function complain(message, field) {
    const control = field && document.getElementById(field);
    const line = document.createElement("p");
    line.append(control ? Object.assign(document.createElement("a"), { href: `#${field}`, textContent: message }) : message);
    control?.closest("details")?.setAttribute("open", "");
    problem.replaceChildren(line);
    problem.hidden = false;
    problem.focus();
  }

  async function post(options, name, value) {
    const body = new FormData();
    for (const pair of [...options, [name, value]]) body.append(...pair);
    const answer = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } })
      .then((response) => response.json())
      .catch(() => ({ error: { message: "The file could not be sent. Check the connection, and start again." } }));
    if (answer.error) throw answer.error;
    return answer[0];
  }

  async function send(entry, options) {
    if (entry.file.size > Number(form.dataset.limit)) {
      return show(entry, { state: "refused", message: form.dataset.tooLarge });
    }
    show(entry, { state: "sending", message: "Sending…" });
    let outcome = await post(options, "files", entry.file);
    while (outcome.state === "waiting") {
      show(entry, outcome);
      outcome = await post(options, "upload_id", outcome.upload_id);
    }
    show(entry, outcome);
  }

  async function sendAll() {
    const options = [...new FormData(form)].filter(([name]) => name !== "files");
    const queue = entries.filter((entry) => entry.state !== "started");
    const count = (state) => entries.filter((entry) => entry.state === state).length;
    let stopped = null;

    async function work() {
      while (queue.length && !stopped) {
        const entry = queue.shift();
        await send(entry, options).catch((error) => {
          stopped = error;
          show(entry, { state: "chosen", message: "Not sent." });
        });
        announce(`Started: ${count("started")} of ${entries.length}.`);
      }
    }

    sending = problem.hidden = true;
    list.scrollIntoView({ block: "nearest" });
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    sending = false;
    const refused = count("refused");
    const others = count("started") ? " The others have started." : "";
    list.prepend(...list.querySelectorAll(".refused"));
    if (stopped) complain(stopped.message, stopped.details?.field);
    else if (refused) complain(`${refused} ${refused > 1 ? "files" : "file"} could not be added; the list says why.${others}`);
    else location.assign(entries.length === 1 ? entries[0].url : form.dataset.items);
  }

  // Choosing again adds to the files that wait to be sent.
  function add(files) {
    if (sending) return;
    const all = new DataTransfer();
    const unsent = entries.filter((entry) => entry.state === "chosen").map((entry) => entry.file);
    const byIdentity = new Map([...unsent, ...files].map((file) => [`${file.name} ${file.size} ${file.lastModified}`, file]));
    for (const file of input.multiple ? byIdentity.values() : files.slice(0, 1)) all.items.add(file);
    input.files = all.files;
    listChosen();
    announce(`Files chosen: ${entries.length}.`);
  }

  function offerRemoval(entry) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Remove" });
    button.ariaLabel = `Remove ${entry.file.name}`;
    button.addEventListener("click", () => {
      entries = entries.filter((each) => each !== entry);
      add([]);
      input.focus();
    });
    entry.row.lastChild.append(" ", button);
  }

  input.addEventListener("change", () => add([...input.files]));
  form.addEventListener("submit", (event) => {
    if (!input.files.length) return;
    event.preventDefault();
    if (!entries.length) listChosen();
    if (!sending) sendAll();
  });
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
  // The whole page takes a drop, since a near miss would make the browser leave for the file.
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    add([...event.dataTransfer.files]);
  });
}

document.querySelectorAll("form[data-items]").forEach(sendFilesSingly);
