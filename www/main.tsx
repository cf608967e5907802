import "./styles/index.css";
import { render } from "preact";
import { App } from "./shell/app";
import { isSupported, Unsupported } from "./shell/unsupported";
import { attempt } from "./state";
import { chooseProtocol, protocolChoice } from "./state/protocol";

const supported = isSupported();
render(supported ? <App /> : <Unsupported />, document.getElementById("app") ?? document.body);
if (supported) attempt(() => chooseProtocol(protocolChoice.value));
