// A worker that turns pictures into JPEG. On the page's own thread, that waits for idle time.

const QUALITY = 0.9;
const canvas = new OffscreenCanvas(1, 1);
const pen = canvas.getContext("2d", { alpha: false, willReadFrequently: true });

onmessage = async ({ data: picture }) => {
  if (canvas.width !== picture.width || canvas.height !== picture.height) {
    Object.assign(canvas, { width: picture.width, height: picture.height });
  }
  pen.drawImage(picture, 0, 0);
  const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: QUALITY });
  const jpeg = await blob.arrayBuffer();
  postMessage({ picture, jpeg }, [picture, jpeg]);
};
