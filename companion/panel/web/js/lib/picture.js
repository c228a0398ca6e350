// Pictures that the user picks.
import { t } from './i18n.js';

/** Returns a picture as a data URL, scaled down to fit a square. @param {File} file @param {number} side @param {string} type */
export async function readPicture(file, side, type) {
  const image = await createImageBitmap(file).catch(() => {
    throw new Error(t(`${file.name} is not a picture that this browser can read.`, `浏览器无法读取图片 ${file.name}。`));
  });
  const scale = Math.min(1, side / Math.max(image.width, image.height));
  const canvas = Object.assign(document.createElement('canvas'), { width: Math.ceil(image.width * scale), height: Math.ceil(image.height * scale) });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  if (type === 'image/jpeg') { // which would turn transparency black
    pen.fillStyle = 'white';
    pen.fillRect(0, 0, canvas.width, canvas.height);
  }
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL(type, 0.88);
}
