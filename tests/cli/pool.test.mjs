// `cxr-eval pool` on tables of sites. The expected values are published ones, or those of tests/oracle/pooling.py.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, cli, data, needsData, python, scratch, tryCli } from "../support/index.mjs";
import { pool } from "./pool.fixtures.mjs";

function assertRow(row, expected, tolerance) {
  const columns = ["estimate", "lower", "upper"];
  expected.forEach((value, at) => assertClose(row[columns[at]], value, tolerance, `${row.metric}'s ${columns[at]}`));
}

const SITES = "site,tp,fp,fn,tn\nA,58,49,22,351\nB,72,44,33,1446\nC,112,101,18,479\n";

const withTable = (t, text) => ({ cwd: scratch(t, { "sites.csv": text }) });

test("AUDIT-C gives the bivariate model of mada's vignette", needsData, () => {
  const row = pool([data("pooling", "auditc.csv")]);
  assertRow(row("sensitivity"), [0.890878], 1e-6);
  assertRow(row("specificity"), [1 - 0.220339], 1e-6);
  assertRow(row("correlation"), [-0.854275], 1e-6);
  assertRow(row("sensitivity_wald"), [0.891, 0.808, 0.941], 5e-4);
  assertRow(row("specificity_wald"), [1 - 0.22, 1 - 0.285, 1 - 0.167], 5e-4);
  assertRow(row("sensitivity_tau"), [1.175], 5e-4);
  assertRow(row("specificity_tau"), [0.638], 5e-4);
  assertRow(row("sensitivity", { subgroup: "site=7" }), [1], 0);

  const sparing = pool([data("pooling", "auditc.csv"), "--correction", "zero-sites"]);
  assertRow(sparing("sensitivity"), [0.899123], 1e-6);
  assertRow(sparing("specificity"), [1 - 0.219689], 1e-6);
  assertRow(sparing("correlation"), [-0.847448], 1e-6);
});

test("EuroSCORE II gives its pooled AUROC and the range for a new site", needsData, () => {
  for (const [flags, pooled, newSite, tau2] of [
    [[], [0.7888603, 0.7648784, 0.8110005], [0.6792565, 0.8682737], 0.0700659],
    [["--rebuild-errors"], [0.788902, 0.7650864, 0.8109], [0.6818675, 0.8669518], 0.0670687],
  ]) {
    const row = pool([data("pooling", "euroscore.csv"), ...flags]);
    assertRow(row("auroc"), pooled, 1e-7);
    assertRow(row("auroc_new_site"), [pooled[0], ...newSite], 1e-7);
    assertRow(row("auroc_tau2"), [tau2], 1e-7);
  }
});

test("synthetic sites give what SciPy and statsmodels do", (t) => {
  // Threads only slow such small matrices down.
  const env = { ...process.env, OPENBLAS_NUM_THREADS: "1" };
  for (const { table, expected } of JSON.parse(python(["tests/oracle/pooling.py"], { env }))) {
    const row = pool(["sites.csv"], withTable(t, table));
    for (const [key, { pooled, new_site, ...others }] of Object.entries(expected)) {
      assertRow(row(key), pooled, 1e-5);
      assertRow(row(`${key}_new_site`), new_site, 1e-5);
      for (const [ending, value] of Object.entries(others)) assertRow(row(`${key}_${ending}`), [value], 1e-5);
    }
  }
});

test("sites that agree exactly still leave an interval", (t) => {
  const row = pool(["sites.csv"], withTable(t, "site,tp,fp,fn,tn\nA,80,10,20,90\nB,80,10,20,90\nC,80,10,20,90\n"));
  const end = (sign) => 1 / (1 + Math.exp(-Math.log(4) - sign * 1.959964 * Math.sqrt(1 / 240 + 1 / 60)));
  assertRow(row("sensitivity"), [0.8, end(-1), end(1)], 1e-6);
});

test("too few sites are said to be too few", (t) => {
  const three = withTable(t, SITES);
  assert.match(pool(["sites.csv"], three)("sensitivity_new_site").note, /too few sites/);
  assert.match(cli(["pool", "sites.csv"], three).stderr, /warning: Too few sites/);
  const two = pool(["sites.csv", "--leave-out", "C"], three)("sensitivity_new_site");
  assert.deepEqual([two.estimate, two.lower, two.note], ["", "", "too few sites: it needs 3"]);
  assert.match(tryCli(["pool", "sites.csv", "--leave-out", "C", "--leave-out", "B"], three).stderr, /two sites or/);
});

test("a table is read as people write it, in any order of rows", (t) => {
  const written = (text) => cli(["pool", "sites.csv", "--format", "json"], withTable(t, text)).stdout;
  const expected = written(SITES);
  for (const text of [
    "Table 2\n\nHospital;TN;False negatives;FP;TP\nC;479;18;101;112\nB;1.446;33;44;72\nA;351;22;49;58\n",
    'Study,TP,FP,FN,TN\nA,58.0,49,22,351\nB,72,44,33,"1,446"\nC,112,101,18,479\nOverall,242,194,73,2276\n',
  ]) {
    assert.equal(written(text), expected, text);
  }
});

test("a table may hold several findings, and a count such as <5", (t) => {
  const text = "site,finding,tp,fp,fn,tn\nA,Mass,45,9,<6,90\nA,Edema,30,9,9,90\nB,mass,40,8,10,90\nB,Edema,20,7,9,80\n";
  const row = pool(["sites.csv"], withTable(t, text));
  const hidden = row("sensitivity", { class: "Mass", subgroup: "site=A" });
  assert.deepEqual([hidden.estimate, hidden.note], ["", "hidden: from 0.9 to 1"]);
  assert.deepEqual([row("sensitivity", { class: "Mass" }).n, row("specificity", { class: "Edema" }).n], ["2", "2"]);
});

test("a table that cannot be pooled is refused with the place and the fix", (t) => {
  for (const [text, message] of [
    [SITES.replace("72", "7.5"), /sites\.csv, line 3, column "tp": This is not a count/],
    [SITES.replace("72", "-2"), /line 3, column "tp": This is not a count/],
    [SITES.replace("72", ""), /line 3: Some of its four counts are missing/],
    [SITES.replace("B,", "A,"), /line 3: The site "A" appears twice: it is also in sites\.csv, line 2/],
    [SITES.replace("B,", ","), /line 3, column "site": The name is missing/],
    [SITES.replace(",tn", ",other"), /no column "tn"/],
    ["site,auroc,se\nA,87,1.2\nB,88,1.1\n", /line 2, column "auroc": 87 is not between 0 and 1\. Write a fraction/],
    ["site,auroc,se\nA,0.87,0.02\nB,0.88,0\n", /line 3: Nothing says how precise this AUROC is/],
    ["site,auc,se,sp\nA,0.87,0.45,0.9\nB,0.88,0.4,0.9\n", /line 2: Nothing says how precise/],
    ["site,auroc,lower,upper\nA,0.87,0.88,0.9\nB,0.88,0.8,0.9\n", /line 2: The AUROC lies outside its interval/],
    ["id,label\na,1\nb,0\n", /no site summary, saved evaluation or table of sites/],
    ["site,auroc,se\n" + Array.from({ length: 1001 }, (_, at) => `S${at},0.8,0.02\n`).join(""), /over 1000 sites/],
  ]) {
    const { status, stderr } = tryCli(["pool", "sites.csv"], withTable(t, text));
    assert.equal(status, 1, text);
    assert.match(stderr, message);
  }
});

test("the report draws a forest plot for each figure, and a site's name stays text", (t) => {
  const options = withTable(t, SITES.replace("A,", "<b>A,"));
  const html = cli(["pool", "sites.csv", "--format", "html"], options).stdout;
  assert.equal(html.match(/<svg[^]*?A new hospital[^]*?<\/svg>/g).length, 2);
  assert.ok(html.includes("&lt;b&gt;A") && !html.includes("<b>A"));
});
