import "./styles/index.css";
import { render } from "preact";
import { App } from "./shell/app";
import { isSupported, Unsupported } from "./shell/unsupported";
import { BROWSER_SERVICES } from "./workspace/browser-services";

render(
  isSupported() ? <App services={BROWSER_SERVICES} /> : <Unsupported />,
  document.getElementById("app") ?? document.body,
);
