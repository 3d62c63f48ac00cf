// The participant's page, one behaviour at a time.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP, TABLET, audit, device, launch, visit } from "../support/browser.js";
import { Clinic } from "../support/clinic.js";
import { Participant, assertWithinAPixel } from "../support/participant.js";

const PROTOCOLS = `[protocols.plain]
[protocols.hurried]
time_limit_s = 0.5
[protocols.lab]
marking = "ellipse"
scale = { min = 1, max = 99 }
exposure_ms = 100
size_deg = 10
viewing_distance_cm = 57.3`;

let browser, clinic;
before(async () => ([browser, clinic] = await Promise.all([launch(), new Clinic({ protocols: PROTOCOLS }).start()])));
after(() => Promise.all([browser.close(), clinic.close()]));

/** `acknowledged(count)` waits for that many answers to be saved, and gives them as the page sent them. */
async function open(t, id, fields, options = DESKTOP, input = "mouse") {
  const { link } = await clinic.begin(id, { protocol: "plain", ...fields });
  const [page, sent] = [await visit(await device(t, browser, options), link), []];
  page.on("response", (reply) => reply.ok() && sent.push(...(reply.request().postDataJSON()?.answers ?? [])));
  const acknowledged = async (count) => {
    for (let tries = 0; tries < 600 && sent.length < count; tries++) await sleep(100);
    return sent;
  };
  return { person: new Participant(page, input), page, acknowledged };
}

describe("the participant's page", { concurrency: 2 }, () => {
  for (const deviceScaleFactor of [1, 1.25, 2, 3]) {
    test(`marks are picture pixels at a pixel ratio of ${deviceScaleFactor}, also after rotation`, async (t) => {
      const id = `ratio-${deviceScaleFactor}`;
      const { person, page, acknowledged } = await open(t, id, {}, { ...TABLET, deviceScaleFactor }, "touch");
      await person.goOnFrom("welcome");
      await person.seesPicture(0);
      await person.press("yes");
      await person.point(333, 222);
      await page.setViewportSize({ width: 600, height: 960 });
      await page.waitForFunction(() => document.querySelector("canvas").clientWidth < 600);
      await person.point(1010, 755);
      await person.press("done");
      await acknowledged(1);
      assertWithinAPixel(
        clinic.stored(id).marks.map(({ x_px, y_px }) => [x_px, y_px]),
        [
          [333, 222],
          [1010, 755],
        ],
      );
    });
  }

  test("a tremor's double tap gives one answer and one mark, and a slip can be taken back", async (t) => {
    const { person, page, acknowledged } = await open(t, "tremor", { language: "ja" }, TABLET, "touch");
    await person.goOnFrom("welcome");
    await person.seesPicture(0);
    await sleep(700);
    // Timestamps of its own keep the taps close together however slow the machine is.
    const [{ x, y }, timestamp] = [await page.locator("[data-choice=no]").boundingBox(), Date.now() / 1000];
    const devtools = await page.context().newCDPSession(page);
    for (const later of [0, 0.4]) {
      const touchPoints = [{ x: x + 40 + 50 * later, y: y + 30 }];
      await devtools.send("Input.dispatchTouchEvent", {
        type: "touchStart",
        touchPoints,
        timestamp: timestamp + later,
      });
      await devtools.send("Input.dispatchTouchEvent", {
        type: "touchEnd",
        touchPoints: [],
        timestamp: timestamp + later,
      });
      await person.seesPicture(1);
    }
    await sleep(400);
    await person.press("yes");
    await person.press("back");
    await person.answer(1, [500, 400], [510, 390]);
    const sent = await acknowledged(2);
    assert.deepEqual(
      sent.map(({ response, marks }) => [response, marks.length]),
      [
        ["no", 0],
        ["yes", 1],
      ],
    );
    await person.seesPicture(2);
    await person.press("yes");
    await person.point(300, 300);
    await audit(page, "participant-marking");
  });

  test("keys alone can answer, outline and rate, at a calibrated size and a timed exposure", async (t) => {
    const { person, page, acknowledged } = await open(t, "keys", { protocol: "lab" }, DESKTOP, "key");
    await page.waitForSelector("#card");
    await page.click("[data-step=much-larger]");
    await audit(page, "participant-calibration");
    const card = await page.locator("#card").boundingBox();
    await person.press("done");
    await person.goOnFrom("welcome");
    await page.waitForSelector("#stage[data-shows=outline]");
    await person.press("yes");
    for (const key of ["ArrowRight", "Shift+ArrowUp", "Space"]) await page.keyboard.press(key);
    await person.press("done");
    await page.waitForSelector(".track");
    for (const key of ["7", "2", "ArrowRight"]) await page.keyboard.press(key);
    await person.press("done");
    const sent = await acknowledged(1);
    const [{ rating, marks, circumstances }] = sent;
    assert.deepEqual([rating, circumstances.input, marks[0].ry > marks[0].rx], [73, "key", true]);
    assert.ok(circumstances.exposure_ms >= 90);
    // Ten degrees at 57.3 cm are 100.26 mm.
    assert.ok(Math.abs((circumstances.display.picture_width / card.width) * 85.6 - 100.26) < 0.1);
    assert.ok(Math.abs(circumstances.display.picture_width_mm - 100.26) < 0.1);
  });

  test("the clock waits for a late picture, and a time-out is never a no", async (t) => {
    const { link } = await clinic.begin("slow", { protocol: "hurried" });
    const context = await device(t, browser, DESKTOP);
    let release;
    const held = new Promise((resolve) => (release = resolve));
    await context.route("**/picture/0", (route) => held.then(() => route.continue()));
    const person = new Participant(await visit(context, link));
    await person.goOnFrom("welcome");
    await sleep(1000);
    assert.ok(await person.page.isVisible('body[data-position="0"] #stage[data-shows=blank]'));
    release();
    await person.sees("saved");
    assert.deepEqual(
      clinic.stored("slow").trials.map(({ response }) => response),
      Array(6).fill("timeout"),
    );
  });

  test("a picture that is shown again after a reload or a pause is flagged, and no other", async (t) => {
    const { person, page, acknowledged } = await open(t, "twice", {});
    await person.goOnFrom("welcome");
    await person.seesPicture(0);
    await page.reload();
    await person.goOnFrom("welcome");
    await person.answer(0);
    await person.answer(1);
    await person.seesPicture(2);
    await page.click("#rest");
    await person.sees("resting");
    await audit(page, "participant-resting");
    await person.press("continue");
    await person.answer(2);
    const sent = await acknowledged(3);
    assert.deepEqual(
      sent.map(({ circumstances }) => circumstances.shown_twice),
      [true, false, true],
    );
  });

  test("a dark mode does not recolour the picture", async (t) => {
    const { person, page } = await open(t, "dark", {});
    await person.goOnFrom("welcome");
    await person.seesPicture(0);
    const clip = { x: 500, y: 300, width: 200, height: 200 };
    const light = await page.screenshot({ clip });
    await page.emulateMedia({ colorScheme: "dark", forcedColors: "active" });
    await (await page.context().newCDPSession(page)).send("Emulation.setAutoDarkModeOverride", { enabled: true });
    assert.ok(light.equals(await page.screenshot({ clip })));
  });

  test("a picture that has changed is not shown until it is restored", async (t) => {
    const { link } = await clinic.begin("changed", { protocol: "plain", test: "form:B" });
    const [first, second] = clinic
      .items("B")
      .slice(3)
      .map(({ file }) => join(clinic.study, "forms/B", file));
    const original = readFileSync(first);
    copyFileSync(second, first);
    const person = new Participant(await visit(await device(t, browser, DESKTOP), link));
    await person.goOnFrom("welcome");
    await person.sees("refused");
    writeFileSync(first, original);
    await person.seesPicture(0);
  });
});
