// The .NET examples, each recorded when a test first asks for it.
import { example, record } from "./session.mjs";

function once(name, command, options) {
  let made;
  return () => {
    made ??= record(name, command, options);
    return made;
  };
}

// The default follows the size of the processor's cache, and decides which collections happen.
const GEN0_BUDGET = "DOTNET_GCgen0size=1000000";

export const bank = once("bank", example("Contend"));
export const churn = once("churn", ["env", GEN0_BUDGET, ...example("Churn", "300")]);
export const deadlock = once("deadlock", example("Deadlock"));
export const shop = once("shop", example("Shop"), ["--thread-time"]);
