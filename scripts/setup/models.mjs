/** Full-size models, exported on this machine into the cache. */
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StepError, installer, run } from "./commands.mjs";
import { condaInstall } from "./conda.mjs";
import { cache, root } from "./paths.mjs";
import { providePython } from "./python.mjs";

export const modelsFolder = process.env.CXR_EVAL_MODELS || join(cache, "models");

/** What each exporter needs. PyTorch comes from conda-forge where it can, as PyPI's build brings CUDA along. */
const FRAMEWORKS = {
  torch: {
    conda: ["python=3.11", "pip", "pytorch-cpu=2.13", "torchvision", "timm"],
    pip: ["torch==2.13.*", "torchvision", "timm", "torchxrayvision", "onnxscript>=0.7", "onnxruntime"],
  },
  keras: {
    conda: undefined,
    pip: [process.platform === "darwin" ? "tensorflow==2.22.*" : "tensorflow-cpu==2.22.*", "tf2onnx", "onnxruntime"],
  },
};

/**
 * Runs a framework's export script, first installing the framework in an environment of its own.
 * @param {keyof typeof FRAMEWORKS} framework
 * @param {string[]} args
 */
export function exportModels(framework, ...args) {
  const prefix = join(cache, framework);
  const python = join(prefix, "bin", "python");
  const installed = join(prefix, "installed");
  if (!existsSync(installed)) {
    const { conda, pip } = FRAMEWORKS[framework];
    if (!(conda && condaInstall(prefix, conda))) run(providePython(), ["-m", "venv", prefix], installer);
    run(python, ["-m", "pip", "install", "--quiet", ...pip], installer);
    writeFileSync(installed, "");
  }
  const env = { ...process.env, CXR_EVAL_MODELS: modelsFolder, PYTHONDONTWRITEBYTECODE: "1" };
  run(python, [join(root, "tests", "oracle", `models_${framework}.py`), ...args], { ...installer, env });
}

/**
 * The path of one of the PyTorch models, which is exported if need be.
 * @param {string} name
 */
export function provideModel(name) {
  const path = join(modelsFolder, `${name}.onnx`);
  // The expected outputs are written last.
  const isExported = () => existsSync(join(modelsFolder, `${name}.json`));
  if (!isExported()) exportModels("torch", "--full", "--exporter", "torchscript", "--only", name);
  if (!isExported()) throw new StepError(`There is no model named ${name}.`);
  return path;
}
