// The examiner's work, click by click, as the clinic guide describes it.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { DESKTOP, audit, device, launch, visit } from "../support/browser.js";
import { download, look, ownPictures, sitDown } from "../support/examiner.js";
import { Participant, drag } from "../support/participant.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

describe("the examiner's pages", { concurrency: 2 }, () => {
  test("a visit with a pause, an undo, an answer entered for the participant, a remark and a stop", async (t) => {
    const { clinic, page } = await sitDown(t, browser, { lan: true });
    await page.getByLabel("Participant ID").fill("007");
    await page.getByText("Add and start a test").click();
    await page.waitForSelector("[name=test]");
    await look(page, "start");
    await page.getByLabel("Age", { exact: true }).fill("81");
    await page.selectOption("[name=protocol]", "plain");
    const [opened] = await Promise.all([
      page.context().waitForEvent("page"),
      page.getByText("Start on this computer").click(),
    ]);
    const person = new Participant(opened);
    await person.goOnFrom("welcome");
    assert.deepEqual(await opened.evaluate(() => [opener, document.referrer.includes("/e/"), document.cookie]), [
      null,
      false,
      "",
    ]);
    await person.answer(0);
    await person.answer(1);
    await page.getByText("2 of 40 answered").waitFor();

    await page.getByRole("button", { name: "Pause" }).click();
    await person.sees("paused");
    await audit(person.page, "participant-paused");
    await page.getByText("Undo last answer").dblclick();
    await page.getByText("1 of 40 answered").waitFor();
    await page.getByRole("button", { name: "Resume" }).click();
    await person.seesPicture(1);

    await page.getByLabel("What the participant said").fill("<b>An old man</b> in a hat");
    await page.getByText("Save remark").click();
    await page.locator("#log").getByText("<b>An old man</b> in a hat").waitFor();
    await page.click("#entry svg[tabindex]", { position: { x: 60, y: 60 } });
    await page.click("#entry [value=yes]");
    await person.seesPicture(2);
    await page.getByText("2 of 40 answered").waitFor();
    await look(page, "console");

    await page.getByText("Stop early…").click();
    await page.getByLabel("Reason").fill("Too tired");
    await audit(page, "stop");
    await page.getByText("Stop the test").click();
    await person.sees("saved");
    assert.deepEqual(
      clinic.stored("007").trials.map(({ response, rt_ms, by_examiner }) => [response, rt_ms > 0, by_examiner]),
      [
        ["no", true, "0"],
        ["yes", false, "1"],
      ],
    );
    await page.click("#report");
    await page.getByText("Too tired").first().waitFor();
    assert.match(await page.innerText("body"), /Age\s*81[^]*<b>An old man<\/b> in a hat/);

    await page.goto(clinic.url);
    await look(page, "home");
    await page.getByText("Tests under way").waitFor();
    await page.getByRole("link", { name: "Start a test" }).click();
    await page.getByText("Open the unfinished test").waitFor();
    await look(page, "start-unfinished");
    assert.equal(await page.inputValue("[name=test]"), "form:A");
  });

  test("a paper test is keyed in, its id corrected, exported, backed up and erased", async (t) => {
    const { clinic, page } = await sitDown(t, browser);
    await clinic.post("people", { id: "TAKEN" });
    await page.goto(clinic.url + (await clinic.post("people", { id: "MISTYPED", then: "start" })).go);
    await page.selectOption("[name=test]", "form:brief");
    await page.getByText("Key in a paper test").click();
    await page.waitForSelector('[name="answer.0"]:focus');
    await page.keyboard.type("yyyeeeeet");
    await page.getByLabel("Date of the test").fill("2024-02-29");
    await page.getByText("Save the sheet").click();
    await page.waitForSelector("#state[data-state=finished]");
    await look(page, "paper");

    await page.click("a.back");
    await page.getByLabel("Participant ID").fill("TAKEN");
    await page.getByRole("button", { name: "Save" }).click();
    await page.getByText("already a participant").waitFor();
    await page.getByLabel("Participant ID").fill("WITHDRAWN");
    await page.getByRole("button", { name: "Save" }).click();
    await page.getByRole("heading", { name: "WITHDRAWN" }).waitFor();
    await look(page, "person");
    assert.deepEqual(
      clinic.stored("WITHDRAWN").trials.map(({ response }) => response),
      [...Array(5).fill("yes"), "timeout"],
    );
    const record = page.url();

    await page.getByRole("link", { name: "Data" }).click();
    await page.selectOption("[name=format]", "redcap");
    assert.match(await download(page, "text=Download"), /record_id.*\r?\nWITHDRAWN,/);
    await page.getByLabel("Full path of the folder").fill(clinic.folder);
    await page.getByText("Back up now").click();
    await page.getByText("The backup is in").waitFor();
    await look(page, "data");
    await page.getByText("Open the analysis").click();
    await page.waitForSelector(".toolbar");

    await page.goto(record);
    await page.getByText("Erase this participant").click();
    await page.getByText("1 visit, with all answers").waitFor();
    await look(page, "erase");
    await page.getByLabel("Type the ID to confirm").fill("WITHDRAWN");
    await page.getByText("Erase for good").click();
    await page.getByText("1 participant", { exact: true }).waitFor();
    for (const file of readdirSync(clinic.study).filter((name) => name.startsWith("study.db"))) {
      assert.doesNotMatch(readFileSync(join(clinic.study, file), "latin1"), /WITHDRAWN|MISTYPED/);
    }
  });

  test("a clinic's own pictures become a form, with regions from VIA and drawn in the page, and a booklet", async (t) => {
    const { clinic, page } = await sitDown(t, browser);
    const files = ownPictures(clinic);
    const brought = { cx: 300, cy: 200, rx: 80, ry: 100 };
    const via = { a: { filename: "0.png", regions: [{ shape_attributes: { name: "ellipse", ...brought } }] } };
    writeFileSync(join(clinic.folder, "via.json"), JSON.stringify(via));

    await page.getByRole("link", { name: "Forms" }).click();
    await page.getByText("Another parallel form").waitFor();
    await look(page, "forms");
    await page.getByText("Bring your own pictures").click();
    await page.setInputFiles("[name=pictures]", files);
    await page.setInputFiles("[name=regions]", join(clinic.folder, "via.json"));
    await page.getByText("Show the pictures").click();
    const overlay = await page.waitForSelector("figure:nth-child(2) svg[tabindex]");
    await overlay.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await overlay.boundingBox();
    await drag(page, [x + width / 4, y + height / 4], [x + width / 2, y + height / 2]);
    await page.getByLabel("Practice").last().check();
    await page.getByLabel("Name").fill("ward-3");
    await audit(page, "import");
    await page.getByText("Make the form").click();
    await page.waitForSelector(".gallery .region");
    await look(page, "form");

    const rounded = ({ cx, cy, rx, ry }) => [cx, cy, rx, ry].map(Math.round);
    assert.deepEqual(
      clinic.items("ward-3").map(({ practice, truth, regions }) => [practice, truth, regions.map(rounded)]),
      [
        [true, "noise", []],
        [false, "signal", [rounded(brought)]],
        [false, "signal", [[384, 288, 128, 96]]],
      ],
    );
    assert.match(await download(page, "text=Booklet (A4)"), /^%PDF/);
  });

  test("a short test is fitted, printed, and taken adaptively through a network drop and an undo to its report", async (t) => {
    const { clinic, page } = await sitDown(t, browser);
    const scored = clinic.items("A").filter(({ practice }) => !practice);
    const rows = Array.from({ length: 24 }, (_, person) =>
      scored.map(({ id, truth }, index) => {
        const sees = truth === "signal" || (person * 7 + index * 3) % 11 < (person % 2 ? 2 + (person % 7) : person % 3);
        return `R${person},${person % 2 ? "DLB" : "control"},A,${id},${truth},${sees ? "yes" : "no"}\n`;
      }),
    );
    writeFileSync(
      join(clinic.folder, "cohort.csv"),
      `participant,group,form,item,truth,response\n${rows.flat().join("")}`,
    );
    clinic.run("import", clinic.study, "cohort.csv");

    await page.getByRole("link", { name: "Short tests" }).click();
    await page.selectOption("[name=positive]", "DLB");
    await page.getByText("Show accuracy by length").click();
    await page.waitForSelector(".plot");
    await look(page, "lengths");
    await page.check('[name=length][value="20"]');
    await page.getByLabel("Name").fill("quick");
    await page.getByText("Save the short test").click();
    assert.match(await download(page, "text=Booklet (Letter)"), /^%PDF/);
    await look(page, "models");
    await page.getByText("More…").click();
    assert.doesNotMatch(await download(page, "text=Download without IDs"), /"R\d+"/);
    await look(page, "shelf");

    const { session, link } = await clinic.begin("new", { test: "adaptive:quick", protocol: "plain" });
    await page.goto(clinic.url + session);
    const person = new Participant(await visit(await device(t, browser, DESKTOP), link), "key");
    await person.goOnFrom("welcome");
    await person.seesPicture(0);
    await person.page.context().setOffline(true);
    await person.press("no");
    await person.sees("offline");
    await audit(person.page, "participant-offline");
    await person.page.context().setOffline(false);
    await person.seesPicture(1);
    await page.getByText("1 of at most 20 answered").waitFor();
    await page.getByText("Undo last answer").click();
    for (let position = 0; position === 0 || !(await person.page.isVisible("[data-screen=saved] h1")); position++) {
      await person.answer(position);
      await person.page.waitForSelector(`body:is([data-screen=saved], [data-position="${position + 1}"]) h1`);
    }

    const model = join(clinic.study, "models/quick.json");
    const replayed = JSON.parse(clinic.run("identify", clinic.study, "--model", model, "--adaptive", "--json"));
    const length = replayed.participants.find(({ participant }) => participant === "new").items_used;
    assert.ok(length < 20);
    assert.deepEqual(
      clinic.stored("new").trials.map(({ item }) => item),
      JSON.parse(readFileSync(model)).items.slice(0, length),
    );
    await page.click("#report");
    await page.getByText("resemble").first().waitFor();
    await audit(page, "report-adaptive");
  });
});
