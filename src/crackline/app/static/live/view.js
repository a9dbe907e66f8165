// Draws what the server worked out.

const LINE = "rgb(0 229 255)";
const PX_PER_THICKNESS = 650;
const NOTICE_MS = 3000;

export const part = (id) => document.getElementById(id);
const canvas = part("picture");
const pen = canvas.getContext("2d", { alpha: false });
let noticeTimer;

export function draw(picture, overlay, withLines) {
  if (canvas.width !== picture.width || canvas.height !== picture.height) {
    Object.assign(canvas, { width: picture.width, height: picture.height });
  }
  pen.resetTransform();
  pen.drawImage(picture, 0, 0);
  picture.close();
  if (withLines) drawLines(overlay);
  part("verdict").textContent = overlay.verdict;
  part("verdict").classList.toggle("cracked", overlay.cracked);
  part("cracks").textContent = overlay.cracks ? `${overlay.cracks} in view, widest ${overlay.widest}` : "";
  part("rate").textContent = `${overlay.fps.toFixed(0)} frames/s`;
}

function drawLines({ lines, size }) {
  const path = new Path2D();
  for (const line of lines) {
    path.moveTo(line[0], line[1]);
    for (let at = 2; at < line.length; at += 2) path.lineTo(line[at], line[at + 1]);
  }
  pen.scale(canvas.width / size[0], canvas.height / size[1]);
  pen.translate(0.5, 0.5);
  pen.lineJoin = "bevel";
  const thickness = Math.max(...size) / PX_PER_THICKNESS;
  for (const [colour, width] of [["black", 2 * thickness], [LINE, thickness]]) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.stroke(path);
  }
}

export function showRunning(running) {
  part("idle").hidden = running;
  canvas.hidden = part("readout").hidden = !running;
  part("snapshot").disabled = part("stop").disabled = !running;
}

export function showMessage(heading, advice) {
  showRunning(false);
  part("heading").textContent = heading;
  part("advice").textContent = advice;
}

export function notify(text) {
  part("notice").textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (part("notice").textContent = ""), NOTICE_MS);
}

export async function listCameras(stream) {
  const current = stream.getVideoTracks()[0].getSettings().deviceId;
  const devices = await navigator.mediaDevices.enumerateDevices();
  const cameras = devices.filter((device) => device.kind === "videoinput");
  const options = cameras.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === current));
  part("cameras").replaceChildren(...options);
  part("cameras").hidden = cameras.length < 2;
}
