/** The Python with the independent implementations that tests compare against, and ruff. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StepError, installer, isProgram, outputOf, run } from "./commands.mjs";
import { condaInstall } from "./conda.mjs";
import { cache, oraclePrefix, root } from "./paths.mjs";

export const oraclePython = join(oraclePrefix, "bin", "python");

/** Makes the virtual environment match tests/oracle/requirements.txt, and returns its Python. */
export function providePython() {
  const requirements = join(root, "tests", "oracle", "requirements.txt");
  const installed = join(oraclePrefix, "requirements.txt");
  const wanted = readFileSync(requirements, "utf8");
  if (!isProgram(oraclePython) || !existsSync(installed) || readFileSync(installed, "utf8") !== wanted) {
    console.error("Installing the Python packages of tests/oracle/requirements.txt");
    if (!isProgram(oraclePython)) run(recentPython(), ["-m", "venv", oraclePrefix], installer);
    run(
      oraclePython,
      ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", requirements],
      installer,
    );
    writeFileSync(installed, wanted);
  }
  return oraclePython;
}

function recentPython() {
  const check = "import ensurepip, sys; assert sys.version_info >= (3, 11)";
  if (outputOf("python3", ["-c", check]) !== undefined) return "python3";
  if (condaInstall(join(cache, "python"), ["python=3.11"])) return join(cache, "python", "bin", "python");
  throw new StepError(
    "The tests need Python 3.11 or later with its venv module (Debian: apt-get install python3-venv).",
  );
}
