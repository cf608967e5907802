/** A scoring worker. Each reply is its pieces, then null. */
import { STUDY_WANTED, type Request } from "./messages";
import { cut } from "./pieces";
import { createServer } from "./server";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

const receive = createServer({
  // Files cross to the worker as handles and are read here, so the page never holds their bytes.
  read: (file) => new Uint8Array(new FileReaderSync().readAsArrayBuffer(file)),
  reply(reply) {
    for (const piece of cut(reply)) postMessage(piece);
    postMessage(null);
  },
  askForStudy: () => postMessage(STUDY_WANTED),
});

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Request>) => receive(data);
