/** A whole process, from start to exit, with what it used. */
import { execFileSync } from "node:child_process";

/** Runs a program, and prints a line with its seconds, its seconds of processor time, and its peak memory. */
const WITH_USAGE = `import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)`;

/**
 * @param {string} python
 * @param {string[]} command
 * @returns {{ ms: number, result: { printed: string, cores: number, megabytes: number } }}
 * `cores` is how many were busy on average.
 */
export function timeProcess(python, command) {
  const options = /** @type {const} */ ({ encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
  const lines = execFileSync(python, ["-c", WITH_USAGE, ...command], options)
    .trimEnd()
    .split("\n");
  const [seconds, busy, peak] = String(lines.pop()).split(" ").map(Number);
  const megabytes = Math.round((peak * (process.platform === "darwin" ? 1 : 1024)) / 1e6);
  return { ms: 1000 * seconds, result: { printed: lines.join("\n"), cores: busy / seconds, megabytes } };
}
