// Chromium as a desktop or a tablet, and the checks that every screen must pass.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const TABLET = { viewport: { width: 1080, height: 810 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };
/** It means this computer, yet a page under it is not a secure context, just as on a real tablet. */
export const LAN_HOST = "0.0.0.0";

export function launch() {
  const folders = process.env.PATH.split(delimiter);
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((at) => join(at, name)),
  );
  // Whatever host a page names, it reaches loopback and nothing else.
  const args = ["--host-resolver-rules=MAP * 127.0.0.1", "--no-proxy-server", "--disable-gpu"];
  return chromium.launch({ executablePath: paths.find(existsSync), args });
}

/** A fresh profile. An error in any of its pages, or a request to another site, fails the test. */
export async function device(test, browser, options) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(60_000);
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error().stack));
  context.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context;
}

export async function visit(context, address) {
  const page = await context.newPage();
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(address);
  return page;
}

/** Fails on a serious accessibility fault. With PAREIDO_SCREENSHOTS set to a folder, also keeps a picture there. */
export async function audit(page, name) {
  const language = await page.getAttribute("html", "lang");
  const folder = process.env.PAREIDO_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}-${language}.png`), fullPage: true, scale: "css" });
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${name}: ${id} at ${nodes[0].html}`),
    [],
  );
}
