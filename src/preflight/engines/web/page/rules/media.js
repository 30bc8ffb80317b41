// Sound and video.

const { dom, layout, semantics } = preflight;

const MAX_DECODED_BYTES = 8 * 2 ** 20;
const MAX_DECODED_FILES = 4;
const AUDIBLE = 0.003;
const SOUND_CONTROL = /\b(pause|stop|mute|sound|volume|audio|play|ton|son|anhalten)/i;

// A heading can tell all that there is to a shorter clip.
const LONGER_THAN_A_HEADING = 10;
const TRANSCRIPT = /transcri|transkri|text (version|alternative)|textfassung|descri(bed|ption)|lyrics/i;
const inFurniture = (element) => /^(banner|navigation|contentinfo|search)$/.test(semantics.regionOf(element));
const inHeading = dom.within(semantics.HEADING);

const sounds = new Map();
const spoken = new Set();

/** Speech keeps falling silent between words, where music and noise go on. */
function isSpeechLike(samples) {
  const frame = 160;
  const levels = Array.from({ length: samples.length / frame }, (_, index) =>
    Math.hypot(...samples.subarray(index * frame, (index + 1) * frame)),
  );
  const half = levels.reduce((sum, level) => sum + level, 0) / levels.length / 2;
  const onsets = levels.filter((level, index) => level >= half && levels[index - 1] < half).length;
  return levels.filter((level) => level < half).length > levels.length * 0.2 && onsets > levels.length / 50;
}

async function decode(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
  if (!(Number(response.headers.get("content-length") ?? Infinity) <= MAX_DECODED_BYTES)) return response.body.cancel();
  const sound = await new OfflineAudioContext(1, 1, 8000).decodeAudioData(await response.arrayBuffer());
  if (isSpeechLike(sound.getChannelData(0))) spoken.add(url);
  return Array.from({ length: sound.numberOfChannels }, (_, index) => sound.getChannelData(index)).some((samples) =>
    samples.some((sample) => Math.abs(sample) > AUDIBLE),
  );
}

/** True or false, or undefined where the file is not there, is too large or belongs to another origin. */
function hasSound(media) {
  if (!media.readyState) return undefined;
  if (!media.audioTracks.length) return false;
  const url = media.currentSrc.split("#")[0];
  const canDecode = url.startsWith(`${location.origin}/`) && media.duration < 600 && sounds.size < MAX_DECODED_FILES;
  if (!sounds.has(url) && canDecode)
    sounds.set(
      url,
      decode(url).catch(() => undefined),
    );
  return sounds.get(url);
}

const isOffered = (media) =>
  media.localName === "video"
    ? layout.isVisible(media)
    : media.autoplay || !media.paused || (media.controls && layout.isVisible(media));
const isBackdrop = (video) => video.muted && video.autoplay && !video.controls;
const offered = (selector) => dom.query(selector).filter((media) => isOffered(media) && !isBackdrop(media));
const hasTrack = (video, ...kinds) => [...video.textTracks].some((track) => kinds.includes(track.kind));

/** With no words, link or frame on the page, there is nowhere that an alternative could be. */
function pageOffersNothingElse(media) {
  const hasWords = dom.texts.some(
    (text) => /\p{L}/u.test(text.data) && semantics.isExposed(dom.parentOf(text)) && !dom.holds(media, text),
  );
  const others = dom.query(
    "a[href], button, summary, iframe, object, audio, video, [aria-label], [aria-describedby], img[alt]",
  );
  return (
    window === top &&
    dom.isWholePage() &&
    !hasWords &&
    others.every((other) => dom.holds(media, other)) &&
    !semantics.nameOf(media)
  );
}

const namesTranscript = dom.memo(
  () =>
    dom.texts.some((text) => /transcri|transkri|textfassung|text version/i.test(text.data)) ||
    dom
      .query("a[href], button, summary")
      .some((each) => TRANSCRIPT.test(`${each.textContent} ${each.ariaLabel} ${each.getAttribute("href")}`)),
);

/** The page's content is the player under a short heading, and nothing in its menus speaks of a transcript. */
function hasOnlyHeading(media) {
  const isContent = (node) => !dom.holds(media, node) && !inFurniture(node.localName ? node : dom.parentOf(node));
  // Hidden text counts, since a script may show it. Text that is shown but kept from screen readers is no alternative.
  const isWithheld = (text) =>
    media.localName === "video" && layout.isVisible(text) && !semantics.isExposed(dom.parentOf(text));
  const texts = dom.texts.filter(
    (text) =>
      /\p{L}/u.test(text.data) && isContent(text) && !isWithheld(text) && !dom.parentOf(text).closest("a[href^='#']"),
  );
  const others = dom.query("a[href]:not([href^='#']), button, summary, iframe, object, audio, video, img[alt]");
  return (
    window === top &&
    dom.isWholePage() &&
    media.duration >= LONGER_THAN_A_HEADING &&
    !media.loop &&
    texts.every((text) => inHeading(dom.parentOf(text))) &&
    texts
      .map((text) => text.data)
      .join(" ")
      .trim()
      .split(/\s+/).length <= 8 &&
    !others.some(isContent) &&
    !media.matches("[aria-label], [aria-labelledby], [aria-describedby], :has(track[kind=descriptions])") &&
    !namesTranscript(document)
  );
}

const ONLY_HEADING = "the page's content has only a heading, and no link mentions one";
const lead = () => (namesTranscript(document) ? "" : "The page does not mention a transcript. ");

preflight.rule("audio-transcript", async ({ fail, review }) => {
  const recordings = offered("audio").filter((audio) => audio.duration !== Infinity);
  for (const audio of recordings) {
    if (pageOffersNothingElse(audio) && (await hasSound(audio)))
      fail(audio, "The recording has no transcript: the page has no text and no link.");
    else if (hasOnlyHeading(audio) && (await hasSound(audio)) && spoken.has(audio.currentSrc.split("#")[0]))
      fail(audio, `The recording has no transcript: ${ONLY_HEADING}.`);
    else review(audio, `${lead()}Check that a transcript, on the page or linked from it, gives all that is said.`);
  }
  return recordings.length;
});

/** Runs `judge` on each video whose sound is as given, or is unknown. */
const videoRule = (name, withSound, judge) =>
  preflight.rule(name, async (tools) => {
    let applied = false;
    for (const video of offered("video")) {
      const sound = await hasSound(video);
      if (withSound !== null && sound === !withSound) continue;
      applied = true;
      judge(
        video,
        tools,
        sound !== undefined && pageOffersNothingElse(video),
        sound !== undefined && hasOnlyHeading(video),
      );
    }
    return applied;
  });

videoRule("video-silent-alternative", false, (video, { fail, review }, alone, headed) => {
  if (alone)
    fail(video, "The video has no sound, and the page has no text, link or recording that tells what it shows.");
  else if (headed) fail(video, `The video has no sound and no transcript: ${ONLY_HEADING}.`);
  else review(video, "If the video has no sound, check that text or a recording tells what it shows.");
});

videoRule("video-captions", true, (video, { review }) => {
  if (hasTrack(video, "captions", "subtitles"))
    review(video, "Check that the captions give all speech and the sounds that matter.", {
      severity: "info",
      group: "present",
    });
  else review(video, "The video has no captions track. Check whether captions are part of the picture.");
});

videoRule("video-description", true, (video, { review }) => {
  review(video, "Check that the sound, or an audio description, tells all that the picture shows.");
});

videoRule("video-transcript", null, (video, { fail, review }, alone, headed) => {
  if (alone) fail(video, "The video has no transcript: the page has no text and no link.");
  else if (headed) fail(video, `The video has no transcript: ${ONLY_HEADING}.`);
  else review(video, `${lead()}Check that a transcript gives all that is said and shown.`);
});

/** A fragment such as `#t=8,10` plays a part of the file. */
function secondsPlayed(media) {
  const [, from, to] = /[#&]t=(?:npt:)?([\d.]*)(?:,([\d.]+))?/.exec(media.currentSrc) ?? [];
  return media.loop && !to ? Infinity : Math.min(Number(to ?? Infinity), media.duration) - Number(from ?? 0);
}

async function soundsByItself() {
  const found = [];
  for (const media of dom.query("audio, video")) {
    const starts = (media.autoplay && !media.error) || !media.paused;
    if (!starts || media.muted || !media.volume || secondsPlayed(media) <= 3) continue;
    const sound = await hasSound(media);
    if (sound !== false)
      found.push({
        media,
        certain: Boolean(sound) && (!media.paused || media.ended),
        hasControls: media.controls && layout.isVisible(media) && semantics.isExposed(media),
      });
  }
  return found;
}

preflight.rule("autoplay", async ({ fail, review }) => {
  const message = "Sound starts by itself and lasts more than 3 seconds";
  for (const { media, certain, hasControls } of await soundsByItself()) {
    if (hasControls) continue;
    const buttons = [...semantics.controls(), ...dom.query("a[href^='#']")].filter(
      (control) => layout.isVisible(control) && semantics.isExposed(control),
    );
    const mayStopIt =
      window !== top ||
      buttons.some((button) => SOUND_CONTROL.test(semantics.nameOf(button)) || dom.holds(dom.parentOf(media), button));
    if (!certain)
      review(
        media,
        "The element is set to play by itself, with no controls. Check whether it makes sound for more than 3 seconds.",
      );
    else if (mayStopIt) review(media, `${message}. Check that one of the page's own controls stops it.`);
    else fail(media, `${message}, with no control to stop it.`);
  }
  return dom.query("audio, video").length;
});

preflight.rule("autoplay-with-controls", async ({ fail, review }) => {
  for (const { media, certain, hasControls } of await soundsByItself()) {
    if (hasControls)
      (certain ? fail : review)(media, "The player starts by itself, and plays for more than 3 seconds.");
  }
  return dom.query("audio, video").length;
});

/** Players load their files after the page. */
const loading = () =>
  dom
    .query("audio, video")
    .some((media) => media.networkState === media.NETWORK_LOADING && media.readyState < (media.autoplay ? 4 : 1));

preflight.media = { loading, namesTranscript: () => namesTranscript(document) };
