// @ts-check
// The files that a video names as its captions.

const { dom, layout, rule } = /** @type {Shared} */ (preflight);

const PATIENCE_MS = 8000;
const MAX_VIDEOS = 30;
// A video may well end with music or credits.
const [LEAST_SHARE, LEAST_GAP_SECONDS] = [0.5, 10];

/** @typedef {{ fault?: string, isCertain?: boolean, end?: number }} Captions */

/** @param {HTMLVideoElement} video @returns {HTMLTrackElement[]} */
const tracksOf = (video) =>
  [...video.querySelectorAll("track")].filter(
    // A player's script may fill a track that names no file.
    (track) => /^(captions|subtitles)$/.test(track.kind) && (track.hasAttribute("src") || !track.track.cues?.length),
  );

/** Gives the event's name. @param {EventTarget} target @param {string[]} names @returns {Promise<string>} */
const firstOf = (target, ...names) =>
  new Promise((resolve) => {
    for (const name of names) target.addEventListener(name, () => resolve(name));
    // The page's timers do not run where its scripts are sandboxed.
    AbortSignal.timeout(PATIENCE_MS).addEventListener("abort", () => resolve("timeout"));
  });

/** @param {string} address @param {PerformanceResourceTiming | undefined} timing @returns {Captions} */
function whyNotLoaded(address, timing) {
  const isOwn = address.startsWith(`${location.origin}/`);
  const status = timing?.responseStatus ?? 0;
  if (status === 404 || status === 410)
    return { fault: `is missing: the server answers ${status}`, isCertain: !location.hostname.endsWith(".preflight.localhost") };
  if (status === 200 && !timing?.decodedBodySize && isOwn) return { fault: "is empty", isCertain: true };
  if (status >= 400) return { fault: `did not load: the server answers ${status}` };
  if (isOwn) return { fault: "is not WebVTT, or broke off. Browsers show nothing of it, unless the player's script does" };
  return { fault: "could not be loaded. A file on another site needs `crossorigin` on the video, and that site's consent" };
}

/** Loads it as the browser would for a visitor, but into a copy. @param {HTMLVideoElement} copy @param {HTMLTrackElement} given */
async function captionsOf(copy, given) {
  if (!given.getAttribute("src")?.trim()) return { fault: "is not named: the track has no `src`" };
  const track = copy.appendChild(Object.assign(document.createElement("track"), { kind: "captions", src: given.src }));
  const ending = firstOf(track, "load", "error");
  // A busy page has filled the browser's own list of these.
  /** @type {PerformanceEntry[]} */
  const timings = [];
  const observer = new PerformanceObserver((list) => timings.push(...list.getEntries()));
  observer.observe({ type: "resource" });
  track.track.mode = "hidden";
  const event = await ending;
  const timing = [...timings, ...observer.takeRecords()].find(({ name }) => name === track.src);
  observer.disconnect();
  if (event === "timeout") return { fault: "did not arrive in time" };
  if (event === "error") return whyNotLoaded(track.src, /** @type {PerformanceResourceTiming | undefined} */ (timing));
  const cues = /** @type {VTTCue[]} */ ([...(track.track.cues ?? [])]).filter((cue) => /\S/.test(cue.text));
  if (!cues.length) return { fault: "holds no captions", isCertain: true };
  return { end: cues.reduce((end, cue) => Math.max(end, cue.endTime), 0) };
}

/** A video that is told not to preload knows neither its length nor its sound. @param {HTMLVideoElement} video */
async function examine(video) {
  const copy = Object.assign(document.createElement("video"), { crossOrigin: video.crossOrigin, muted: true, preload: "metadata" });
  const [tracks, needsCopy] = [tracksOf(video), !video.readyState && !video.error && video.currentSrc];
  const known = needsCopy && firstOf(Object.assign(copy, { src: video.currentSrc }), "loadedmetadata", "error");
  /** @type {Captions[]} */
  const captions = await Promise.all(tracks.map((track) => captionsOf(copy, track)));
  await known;
  const { duration, readyState, audioTracks } = /** @type {HTMLVideoElement & { audioTracks: unknown[] }} */ (needsCopy ? copy : video);
  const found = { tracks, captions, duration, hasSound: readyState ? audioTracks.length > 0 : undefined };
  copy.removeAttribute("src");
  copy.load();
  return found;
}

/** @param {number} seconds */
const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^00:0?|^0/, "");

/** @type {Map<HTMLVideoElement, ReturnType<typeof examine>>} */
const examined = new Map();
const captioned = () =>
  /** @type {HTMLVideoElement[]} */ (dom.query("video")).filter(
    (video) => layout.isVisible(video) && tracksOf(video).length && !(video.muted && video.autoplay && !video.controls),
  );

/** It needs the network, from which a page is cut off once it has been acted on. */
preflight.loadCaptions = async () => {
  for (const video of captioned()) if (!examined.has(video) && examined.size < MAX_VIDEOS) examined.set(video, examine(video));
  await Promise.all(examined.values());
};

rule("captions-file", async ({ fail, review }) => {
  const videos = captioned();
  for (const video of videos) {
    const found = await examined.get(video);
    // `video-captions` asks a person about each video whose files were not read.
    if (!found) continue;
    const { tracks, captions, duration, hasSound } = found;
    const isShort = (/** @type {Captions} */ { end = Infinity }) =>
      Number.isFinite(duration) && end < duration * LEAST_SHARE && duration - end > LEAST_GAP_SECONDS;
    const at = captions.findIndex((each) => each.fault || isShort(each));
    if (at < 0 || hasSound === false) continue;
    const { fault, end = 0 } = captions[at];
    const subject = captions.length > 1 ? `Caption file ${at + 1} of ${captions.length}` : "The caption file";
    const details = { group: null, quote: tracks[at].outerHTML };
    const message = fault
      ? `${subject} ${fault}.`
      : `${subject} ends at ${clock(end)}, but the video lasts ${clock(duration)}. Check whether anything is said after that.`;
    // Where one file works, it may be the one that counts.
    (hasSound && captions.every((each) => each.isCertain) ? fail : review)(video, message, details);
  }
  const unread = videos.some((video) => !examined.has(video));
  return unread ? `Caption files were read only for the first ${MAX_VIDEOS} videos that a page shows as it loads.` : videos.length;
});
