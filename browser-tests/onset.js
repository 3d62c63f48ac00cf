// A benchmark: for each line of input, gives a 40-picture test and prints how late its latest picture was, in seconds.

import { createInterface } from "node:readline";
import { TABLET, launch, visit } from "./support/browser.js";
import { Clinic } from "./support/clinic.js";
import { Participant } from "./support/participant.js";

const protocols = "[protocols.timed]\nblank_ms = 150\nfixation_ms = 100";
const [browser, clinic] = await Promise.all([launch(), new Clinic({ protocols }).start()]);
const lines = createInterface(process.stdin)[Symbol.asyncIterator]();
for (let round = 0; !(await lines.next()).done; round++) {
  const { link } = await clinic.begin(`P${round}`, { test: "form:A", protocol: "timed" });
  const [person, delays] = [new Participant(await visit(await browser.newContext(TABLET), link), "key"), []];
  person.page.on("request", (request) => {
    for (const { circumstances } of request.postDataJSON()?.answers ?? []) delays.push(circumstances.onset_delay_ms);
  });
  await person.goOnFrom("welcome");
  for (let position = 0; position < 40; position++) await person.answer(position);
  await person.sees("saved");
  console.log(Math.max(...delays) / 1000);
  await person.page.context().close();
}
await Promise.all([browser.close(), clinic.close()]);
