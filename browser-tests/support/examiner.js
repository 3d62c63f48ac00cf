// Seats an examiner at a served study.

import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DESKTOP, audit, device, visit } from "./browser.js";
import { Clinic } from "./clinic.js";

export async function sitDown(t, browser, options) {
  const clinic = await new Clinic({ protocols: "[protocols.plain]", ...options }).start();
  t.after(() => clinic.close());
  return { clinic, page: await visit(await device(t, browser, DESKTOP), clinic.url) };
}

/** Audits the page. When screenshots are kept, it does so in the other language too. */
export async function look(page, name) {
  await audit(page, name);
  for (let turn = 0; process.env.PAREIDO_SCREENSHOTS && turn < 2; turn++) {
    await Promise.all([page.waitForEvent("load"), page.click("[data-language]")]);
    if (turn === 0) await audit(page, name);
  }
}

export async function download(page, selector) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
  return readFileSync(await file.path(), "latin1");
}

/** The paths of three pictures outside the study, `0.png` to `2.png`. */
export function ownPictures(clinic) {
  const paths = [0, 1, 2].map((index) => join(clinic.folder, `${index}.png`));
  const items = clinic.items();
  paths.forEach((path, index) => copyFileSync(join(clinic.study, "forms/brief", items[index].file), path));
  return paths;
}
