/** Square 8-bit grey PNG files. */
import { crc32, deflateSync } from "node:zlib";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const DIFFERENCE_FROM_LEFT = 1;

/**
 * @param {Uint8ClampedArray} pixels
 * @param {number} side
 * @param {string} comment
 */
export function encodePng(pixels, side, comment) {
  const rows = Array.from({ length: side }, (_, row) => {
    const line = [...pixels.subarray(row * side, (row + 1) * side)];
    return Buffer.from([DIFFERENCE_FROM_LEFT, ...line.map((level, column) => level - (line[column - 1] ?? 0))]);
  });
  return Buffer.concat([
    SIGNATURE,
    chunk("IHDR", Buffer.concat([bigEndian(side), bigEndian(side), Buffer.from([8, 0, 0, 0, 0])])),
    chunk("tEXt", Buffer.from(`Comment\0${comment}`)),
    chunk("IDAT", deflateSync(Buffer.concat(rows), { level: 9 })),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/**
 * @param {string} type
 * @param {Buffer} contents
 */
function chunk(type, contents) {
  const checked = Buffer.concat([Buffer.from(type), contents]);
  return Buffer.concat([bigEndian(contents.length), checked, bigEndian(crc32(checked))]);
}

/** @param {number} value */
function bigEndian(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
