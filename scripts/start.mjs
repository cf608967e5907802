/** npm start: builds the page and serves it on the loopback address, at PORT or else 8080 or else any free port. */
import { serve } from "./serve.mjs";
import { StepError, main, runScript } from "./setup/commands.mjs";
import { builtPage } from "./setup/paths.mjs";

await main(async () => {
  runScript("build");
  const mounts = { "/": builtPage };
  const { url } = await serve(mounts, { port: Number(process.env.PORT || 8080) }).catch((error) => {
    if (process.env.PORT) throw new StepError(`Cannot serve on PORT ${process.env.PORT}: ${error.message}`);
    return serve(mounts);
  });
  console.log(`cxr-eval is at ${url} (Ctrl+C stops it)`);
});
