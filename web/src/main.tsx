import "./style/theme.css";
import "./style/base.css";
import { render } from "preact";
import { call, messageOf } from "./api/client";
import type { Catalog } from "./api/protocol";
import { App } from "./shell/app";
import { catalog } from "./state/catalog";
import { Problem } from "./widgets/answer";

call<Catalog>("catalog", {}).then(
  (given) => {
    catalog.value = given;
    render(<App />, document.body);
  },
  (error) => render(<Problem text={messageOf(error)} />, document.body),
);
