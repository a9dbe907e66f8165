// The two sources of frames. Each yields a picture and its overlay, for as long as it is asked.

import { call } from "./requests.js";

const STALL_MS = 250; // a hidden tab and an unplugged camera announce no frames
const REFUSALS = {
  NotAllowedError: "The browser may not use the camera. Allow it beside the address bar.",
  NotFoundError: "No camera was found. Plug one in, and try again.",
  NotReadableError: "Another program is using the camera. Close it, and try again.",
};

/** The camera that the `crackline live` command reads. */
export async function* commandFrames(session) {
  for (let count = 0; ; ) {
    const overlay = await call("GET", `/${session}/frames?after=${count}`);
    if (!overlay) continue;
    count = overlay.count;
    const bytes = Uint8Array.from(atob(overlay.picture), (letter) => letter.charCodeAt(0));
    yield { picture: await createImageBitmap(new Blob([bytes], { type: "image/jpeg" })), overlay };
  }
}

/** One of this browser's cameras; by default the one on the back of a tablet. */
export async function openCamera(deviceId) {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers share a camera only with a page at localhost, or over HTTPS.");
  }
  const which = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: "environment" };
  const video = { ...which, width: { ideal: 1920 }, height: { ideal: 1080 } };
  try {
    return await navigator.mediaDevices.getUserMedia({ video });
  } catch (error) {
    throw new Error(REFUSALS[error.name] ?? `The camera could not be opened: ${error.message}`);
  }
}

/** The next frame is encoded while the server has this one. None ever waits in a queue. */
export async function* cameraFrames(session, stream) {
  const video = Object.assign(document.createElement("video"), { muted: true, srcObject: stream });
  await video.play();
  const [track] = stream.getVideoTracks();
  const encoder = new Worker(new URL("encoder.js", import.meta.url));
  let fresh = true;
  let arrived = () => {};
  video.requestVideoFrameCallback(function noted() {
    fresh = true;
    arrived();
    video.requestVideoFrameCallback(noted);
  });

  async function capture() {
    if (!fresh) {
      await new Promise((wake) => {
        arrived = wake;
        setTimeout(wake, STALL_MS);
      });
    }
    if (track.readyState === "ended") return null;
    fresh = false;
    const picture = await createImageBitmap(video);
    encoder.postMessage(picture, [picture]);
    return new Promise((resolve) => (encoder.onmessage = ({ data }) => resolve(data)));
  }

  try {
    for (let frame = await capture(); frame; ) {
      const answer = call("POST", `/${session}/frames`, frame.jpeg);
      const next = capture().catch(() => null);
      yield { picture: frame.picture, overlay: await answer };
      frame = await next;
    }
  } finally {
    encoder.terminate();
  }
}
