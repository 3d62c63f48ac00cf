// Both protocols from start to report, on both kinds of device and in both languages, through every mishap.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { DESKTOP, LAN_HOST, TABLET, audit, device, launch, visit } from "../support/browser.js";
import { Clinic } from "../support/clinic.js";
import { Participant, assertWithinAPixel, facesOf } from "../support/participant.js";

const RATING = `[protocols.breaks]
marking = "ellipse"
scale = { min = 1, max = 99 }
order = "shuffled"
break_every = 5
fixation_ms = 100`;
const WAYS = [
  { name: "tablet", options: TABLET, input: "touch", language: "ja" },
  { name: "desktop", options: DESKTOP, input: "mouse", language: "en" },
];

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

async function openSession(t, { name, options, input, language }, fields) {
  const clinic = await new Clinic({ language, lan: name === "tablet", protocols: RATING }).start();
  t.after(() => clinic.close());
  const { session, link } = await clinic.begin("007", fields);
  const context = await device(t, browser, options);
  const page = await visit(context, clinic.lan ? link.replace("127.0.0.1", LAN_HOST) : link);
  assert.equal(await page.evaluate(() => isSecureContext), !clinic.lan);
  return { clinic, session, person: new Participant(page, input) };
}

/** Takes the six scored pictures, from position `first`, with something going wrong at each. */
async function takeThroughMishaps(clinic, person, first, answer) {
  const context = person.page.context();
  await answer(first);

  await person.seesPicture(first + 1);
  await person.page.reload();
  await person.goOnFrom("welcome");
  await answer(first + 1);

  await person.seesPicture(first + 2);
  await context.setOffline(true);
  await answer(first + 2);
  await person.page.waitForSelector("#unsaved:not(:empty)");
  await person.seesPicture(first + 3);

  // The second tab finds the first one's unsent answer, and both send it.
  const firstTab = person.page;
  await firstTab.route("**/sync", (route) => route.abort());
  await context.setOffline(false);
  person.page = await visit(context, firstTab.url());
  await person.sees("welcome");
  await firstTab.unroute("**/sync");
  await firstTab.waitForSelector("body[data-screen=elsewhere]", { state: "attached" });
  await person.goOnFrom("welcome");

  // The server stores this one, but its acknowledgement is lost.
  let isLost = false;
  await person.page.route("**/sync", async (route) => {
    if (isLost || route.request().postDataJSON().answers.length === 0) return route.continue();
    isLost = true;
    const address = route.request().url().replace(LAN_HOST, "127.0.0.1");
    await fetch(address, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: route.request().postData(),
    });
    await route.abort();
  });
  await answer(first + 3);
  await person.seesPicture(first + 4);

  await clinic.kill();
  await answer(first + 4);
  await answer(first + 5);
  await person.sees("saving");
  await audit(person.page, "participant-saving");
  await clinic.start();
  await person.sees("saved");
}

async function reportOf(t, clinic, session) {
  const page = await visit(await device(t, browser, DESKTOP), clinic.url + session);
  await page.waitForSelector("#state[data-state=finished]");
  await page.click("#report");
  await page.waitForSelector(".toolbar");
  return page;
}

describe("from start to report", { concurrency: 2 }, () => {
  for (const way of WAYS) {
    test(`the clinical protocol on a ${way.name}`, async (t) => {
      const { clinic, session, person } = await openSession(t, way);
      const items = clinic.items();
      await person.sees("welcome");
      await audit(person.page, "participant-welcome");
      await person.press("continue");
      for (const [position, item] of items.slice(0, 3).entries()) {
        await person.answer(position, ...facesOf(item));
        await person.sees("feedback");
        await person.page.waitForSelector("[data-choice=continue]");
        assert.equal(await person.page.locator("#overlay .region").count(), item.regions.length);
        if (position === 0) await audit(person.page, "participant-feedback");
        await person.press("continue");
      }
      await person.sees("ready");
      await audit(person.page, "participant-ready");
      await person.press("continue");

      const illusion = items.findLastIndex((item) => item.truth === "noise");
      const pointsAt = (position) =>
        position === illusion
          ? [
              [100.5, 700],
              [900, 60.25],
            ]
          : facesOf(items[position]);
      await takeThroughMishaps(clinic, person, 3, (position) => person.answer(position, ...pointsAt(position)));
      await audit(person.page, "participant-saved");

      const [{ trials, marks }, positions] = [clinic.stored("007"), [3, 4, 5, 6, 7, 8]];
      const expected = positions.map((position) => [items[position].id, `${pointsAt(position).length}`]);
      assert.deepEqual(
        trials.map(({ item, count }) => [item, count]),
        expected,
      );
      assert.deepEqual(
        trials.filter(({ truth }) => truth === "signal").map(({ located }) => located),
        ["1", "1"],
      );
      assertWithinAPixel(
        marks.map(({ x_px, y_px }) => [x_px, y_px]),
        positions.flatMap(pointsAt),
      );
      assert.deepEqual(
        trials.map(({ pixel_ratio }) => +pixel_ratio),
        Array(6).fill(way.options.deviceScaleFactor ?? 1),
      );

      const report = await reportOf(t, clinic, session);
      assert.deepEqual((await report.locator(".tiles b").allTextContents()).slice(0, 4).map(parseFloat), [1, 2, 0, 0]);
      await audit(report, "report");
      assert.equal((await report.pdf({ format: "A4" })).toString("latin1").match(/\/Type\s*\/Page\b/g).length, 1);
    });

    test(`the rating protocol on a ${way.name}`, async (t) => {
      const { clinic, session, person } = await openSession(t, way, { protocol: "breaks" });
      const [drawn, given] = [{ cx: 400, cy: 300, rx: 120, ry: 150 }, []];
      await person.goOnFrom("welcome");
      await takeThroughMishaps(clinic, person, 0, async (position) => {
        if (position === 5) await person.goOnFrom("break");
        await person.seesPicture(position);
        if (position % 2 === 1) return person.press("no").then(() => given.push(""));
        if (position === 0) await audit(person.page, "participant-question");
        await person.press("yes");
        await person.outline(drawn);
        await person.press("done");
        const track = await (await person.page.waitForSelector(".track")).boundingBox();
        assert.ok(await person.page.isDisabled("[data-choice=done]"), "the slider starts with no value");
        await person.tap(track.x + track.width * [0.5, 0.001, 0.999][position / 2], track.y + track.height / 2);
        given.push(await person.page.textContent("output"));
        if (position === 0) await audit(person.page, "participant-rating");
        await person.press("done");
      });

      const { trials, marks } = clinic.stored("007");
      assert.deepEqual([given, trials.map(({ rating }) => rating)], Array(2).fill(["50", "", "1", "", "99", ""]));
      assert.deepEqual(
        trials.map(({ item }) => item).sort(),
        clinic
          .items()
          .slice(3)
          .map(({ id }) => id)
          .sort(),
      );
      assertWithinAPixel(
        marks.map((mark) => [mark.x_px, mark.y_px, mark.rx_px, mark.ry_px]),
        Array(3).fill(Object.values(drawn)),
      );
      await reportOf(t, clinic, session);
    });
  }
});
