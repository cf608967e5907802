/** One image through each model, on one thread, against onnxruntime-web. */
import assert from "node:assert/strict";
import { basename } from "node:path";
import { modelsFolder, provideModel } from "../setup/models.mjs";
import { browserTitle } from "./harness/bench.mjs";
import { duration, geometricMean, times } from "./harness/timing.mjs";

/** The one without an `exported` name is the real model in the data folder. */
const MODELS = [
  { title: "ResNet-18 at 128", exported: "resnet18-128", shape: [1, 128, 128] },
  { title: "ResNet-18 at 224", exported: "resnet18", shape: [3, 224, 224], chromiumTarget: 1.6 },
  { title: "DenseNet-121 at 224", exported: "densenet121", shape: [1, 224, 224] },
  { title: "MobileNetV2 at 480", exported: "mobilenetv2", shape: [3, 480, 480] },
  { title: "EfficientNet-B0 at 224", exported: "efficientnet-b0", shape: [3, 224, 224] },
  { title: "covid3-cnn at 128", shape: [3, 128, 128] },
];
const NEWER_MODELS = [
  ["ViT-S/16", "vit-small"],
  ["Swin-T", "swin-tiny"],
  ["ConvNeXt-T", "convnext-tiny"],
  ["ResNeXt-50", "resnext50"],
  ["RegNetY-3.2GF", "regnety-032"],
  ["MobileNetV3-Large", "mobilenetv3"],
].map(([title, exported]) => ({ title: `${title} at 224`, exported, shape: [3, 224, 224] }));

/** @param {import("./harness/bench.mjs").Bench} bench */
export async function measure(bench) {
  await measureFamily(bench, "convolutional networks", MODELS, { chromium: 1.3, firefox: 1.1 });
  await measureFamily(bench, "transformers and grouped networks", NEWER_MODELS, { chromium: 1.5, firefox: 1.5 });
}

/**
 * @param {import("./harness/bench.mjs").Bench} bench
 * @param {string} family
 * @param {{ title: string, exported?: string, shape: number[], chromiumTarget?: number }[]} all
 * @param {Record<string, number>} meanTargets
 */
async function measureFamily(bench, family, all, meanTargets) {
  const models = all.filter(({ title }) => bench.wants(`Inference, ${title}`));
  if (models.length === 0) return;
  const urls = models.map(({ exported }) =>
    exported ? `/models/${basename(provideModel(exported))}` : "/covid3-cnn/model.onnx",
  );
  /** Our outputs in the first browser, which the next must repeat to the bit. @type {Record<string, number[]>} */
  const first = {};

  for (const browser of bench.browsers) {
    const page = await bench.blankPage(browser, { "/models/": modelsFolder, "/covid3-cnn/": bench.data("covid3-cnn") });
    /** @type {(call: string) => Promise<any>} */
    const inPage = (call) =>
      page.evaluate(`import("/bench/inference/contenders.mjs").then((module) => module.${call})`);
    bench.versions["onnxruntime-web"] = await inPage("peerVersion");
    const ratios = [];
    for (const [index, { title, shape, chromiumTarget = 1 }] of models.entries()) {
      const loading = await inPage(`load("${urls[index]}", [${shape}])`);
      const { ours, peer } = await bench.interleave(
        { ours: () => inPage(`time("ours")`), peer: () => inPage(`time("peer")`) },
        { rounds: 9, warmups: 3 },
      );
      assertAgree(title, ours.result, peer.result);
      assert.deepEqual(ours.result, (first[title] ??= ours.result), `${title} differs between browsers`);
      const ratio = peer.ms / ours.ms;
      const target = browser === "chromium" ? chromiumTarget : 1;
      ratios.push(ratio);
      bench.report({
        work: `Inference, ${title}, ${browserTitle(browser)}`,
        ours: `${duration(ours.ms)}, loaded in ${duration(loading)}`,
        peer: `onnxruntime-web ${duration(peer.ms)}`,
        ratio: times(ratio),
        target: times(target),
        met: ratio >= target,
      });
    }
    if (models.length === all.length) {
      const [mean, target] = [geometricMean(ratios), meanTargets[browser]];
      const work = `Inference, geometric mean of ${family}, ${browserTitle(browser)}`;
      bench.report({ work, ours: "", ratio: times(mean), target: times(target), met: mean >= target });
    }
    await bench.closeAll();
  }
}

/**
 * @param {string} title
 * @param {number[]} ours
 * @param {number[]} peer
 */
function assertAgree(title, ours, peer) {
  assert.ok(ours.length > 0 && ours.length === peer.length, `${title} gives ${ours.length} outputs`);
  const difference = Math.max(...ours.map((value, index) => Math.abs(value - peer[index])));
  const relative = difference / Math.max(...peer.map(Math.abs));
  assert.ok(relative <= 1e-4, `${title} differs from onnxruntime-web by ${relative} of its largest output`);
}
