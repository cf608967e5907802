import type { JSX } from "preact";

/** The smallest module that needs SIMD: one function that returns `v128.const 0`. */
const SIMD_PROBE = [
  ...[0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0], // magic number and version
  ...[1, 5, 1, 0x60, 0, 1, 0x7b], // one type: () -> v128
  ...[3, 2, 1, 0], // one function of that type
  ...[10, 22, 1, 20, 0, 0xfd, 0x0c, ...new Array<number>(16).fill(0), 0x0b], // its body
];

/** Whether this browser can run the page's WebAssembly, and has `AbortSignal.any`, the newest feature that the page uses. */
export function isSupported(): boolean {
  return "any" in AbortSignal && typeof WebAssembly === "object" && WebAssembly.validate(new Uint8Array(SIMD_PROBE));
}

export function Unsupported(): JSX.Element {
  return (
    <main class="welcome">
      <div class="card stack">
        <h1>cxr-eval cannot run in this browser</h1>
        <p>
          It does its calculations on this computer, which takes Chrome or Edge 116, or Firefox 124, with WebAssembly
          SIMD. This browser is older, or has that switched off.
        </p>
        <p>
          Open this same file in a current Chrome, Edge or Firefox. If you already use one, ask your IT department
          whether a policy switches off WebAssembly (in Edge, “Enhance your security on the web” can). The command line
          program gives the same results without a browser.
        </p>
      </div>
    </main>
  );
}
