/** Tables that ask for too much are refused under a cap on memory and time. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { constants, deflateRawSync, gzipSync } from "node:zlib";
import { binary, fixture, scratch, tryProgram } from "../support/index.mjs";

const MEMORY_KB = 400_000;
const CPU_SECONDS = 20;
const megabyte = Buffer.alloc(1 << 20, "0");

/** A zip whose one member says it has 2 GB, and unpacks to 8 GB. */
function endlessZip() {
  const block = deflateRawSync(megabyte, { finishFlush: constants.Z_FULL_FLUSH });
  const stream = Buffer.concat(Array.from({ length: 8192 }, () => block));
  const name = Buffer.from("a.csv");
  const entry = Buffer.alloc(26);
  entry.writeUInt16LE(20, 0); // version needed
  entry.writeUInt16LE(8, 4); // deflate
  entry.writeUInt32LE(stream.length, 14);
  entry.writeUInt32LE(0x7fffffff, 18);
  entry.writeUInt16LE(name.length, 22);
  const local = Buffer.concat([Buffer.from("PK\x03\x04"), entry, name, stream]);
  const central = Buffer.concat([Buffer.from("PK\x01\x02\x14\x00"), entry, Buffer.alloc(14), name]);
  const end = Buffer.concat([Buffer.from("PK\x05\x06\0\0\0\0\x01\0\x01\0"), Buffer.alloc(10)]);
  end.writeUInt32LE(central.length, 12);
  end.writeUInt32LE(local.length, 16);
  return Buffer.concat([local, central, end]);
}

function hugeArray() {
  const header = "{'descr': '<f8', 'fortran_order': False, 'shape': (9000000, 9000), }\n";
  return Buffer.concat([Buffer.from([0x93, ...Buffer.from("NUMPY"), 1, 0, header.length, 0]), Buffer.from(header)]);
}

const files = {
  "a million columns": [() => `${"a,".repeat(1e6)}\n${"1,".repeat(1e6)}\n`, "10000 columns"],
  "a zip without end": [endlessZip, "bytes when unpacked"],
  "a gzip without end": [() => Buffer.concat(Array(8192).fill(gzipSync(megabyte))), "bytes when unpacked"],
  "deeply nested JSON": [() => "[".repeat(1e6), "levels of nesting"],
  "an array that claims 648 GB": [hugeArray, "60000000 cells"],
};

for (const [name, [make, limit]] of Object.entries(files)) {
  test(name, (t) => {
    const file = join(scratch(t, { table: make() }), "table");
    // macOS does not enforce a limit on memory.
    const caps = `ulimit -t ${CPU_SECONDS}; ${process.platform === "linux" ? `ulimit -d ${MEMORY_KB};` : ""}`;
    const args = ["score", "--truth", fixture("tables", "truth", "clean.csv"), "--predictions", file];
    const { status, stderr } = tryProgram("sh", ["-c", `${caps} exec "$0" "$@"`, binary, ...args]);
    assert.equal(status, 1, stderr);
    assert.match(stderr, new RegExp(`table: .*over the limit of .*${limit}`));
  });
}
