// Nothing that the examiner typed or drew is lost, and a record that went wrong can be put right.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { TABLET, audit, device, launch, visit } from "../support/browser.js";
import { download, look, ownPictures, sitDown } from "../support/examiner.js";
import { Participant, drag } from "../support/participant.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const saveButton = (page) => page.getByRole("button", { name: "Save", exact: true });

async function openSheet(clinic, page) {
  await page.goto(clinic.url + (await clinic.post("people", { id: "P1", then: "start" })).go);
  await page.selectOption("[name=test]", "form:brief");
  await page.getByText("Key in a paper test").click();
  await page.waitForSelector('[name="answer.0"]:focus');
}

async function saveSheet(page) {
  await Promise.all([page.waitForEvent("load"), page.getByText("Save the sheet").click()]);
}

describe("the examiner's work", { concurrency: 2 }, () => {
  test("an older tab undoes neither a finished sheet nor a corrected id", async (t) => {
    const { clinic, page } = await sitDown(t, browser);
    await openSheet(clinic, page);
    const older = await visit(page.context(), page.url());
    await page.bringToFront();
    await page.keyboard.type("nnnyyyyyy");
    await saveSheet(page);
    await saveSheet(older);
    assert.equal(clinic.stored("P1").trials.length, 6);

    for (const tab of [page, older]) await tab.click("a.back");
    await older.getByLabel("Notes").fill("Uses a stick");
    await page.getByLabel("Participant ID").fill("P10");
    await saveButton(page).click();
    await page.getByRole("heading", { name: "P10" }).waitFor();
    await saveButton(older).click();
    await older.getByRole("heading", { name: "P10" }).waitFor();
    assert.equal(await older.getByLabel("Notes").inputValue(), "Uses a stick");
  });

  test("details, notes and a remark are saved with the sheet, and on leaving the page", async (t) => {
    const { clinic, page } = await sitDown(t, browser);
    await openSheet(clinic, page);
    const record = page.url();
    await page.keyboard.type("nnnyyyyyy");
    await page.getByLabel("Age", { exact: true }).fill("81");
    await page.getByLabel("What the participant said").fill("A dog");
    await saveSheet(page);
    assert.equal(await page.getByLabel("Age", { exact: true }).inputValue(), "81");
    await page.locator("#log").getByText("A dog").waitFor();

    await page.getByLabel("Age", { exact: true }).fill("780");
    await page.getByLabel("Notes").fill("Forgot her glasses");
    await page.click("a.back");
    await page.getByText("from 0 to 120").waitFor();
    await page.getByLabel("Age", { exact: true }).fill("78");
    await page.click("a.back");
    await page.getByText("Erase this participant").waitFor();
    await page.goto(record);
    assert.equal(await page.getByLabel("Notes").inputValue(), "Forgot her glasses");
  });

  test("ovals outlast another picture, an upload in another tab and an erasure", async (t) => {
    const { clinic, page } = await sitDown(t, browser);
    const [first, second, third] = ownPictures(clinic);
    const show = async (tab, file, count) => {
      await tab.setInputFiles("[name=pictures]", file);
      await tab.getByText("Show the pictures").click();
      return tab.waitForSelector(`figure:nth-child(${count}) svg[tabindex]`);
    };
    await page.getByRole("link", { name: "Forms" }).click();
    await page.getByText("Bring your own pictures").click();
    const overlay = await show(page, first, 1);
    await overlay.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await overlay.boundingBox();
    await drag(page, [x + width / 4, y + height / 4], [x + width / 2, y + height / 2]);
    await show(page, second, 2);
    await show(await visit(page.context(), page.url()), third, 1);
    await clinic.post("people", { id: "GONE" });
    await clinic.post("people/1/erase", { id: "GONE" });
    await page.getByLabel("Name").fill("ward");
    await page.getByText("Make the form").click();
    await page.waitForSelector(".gallery .region");
    assert.deepEqual(
      clinic.items("ward").map(({ regions }) => regions.length),
      [1, 0],
    );
  });

  test("a near-twin is queried, and a visit is voided and restored", async (t) => {
    const { clinic, page } = await sitDown(t, browser);
    await clinic.post("people", { id: "MC-001", group: "DLB" });
    await page.getByLabel("Participant ID").fill("ＭＣー００１");
    await page.getByText("Add only").click();
    await page.getByText("which looks like this ID").waitFor();
    await audit(page, "twin");
    await page.getByLabel("This is a different person").check();
    await page.getByLabel("Group (optional)").fill("D.L.B.");
    await page.getByText("Add only").click();
    await page.getByLabel("This is a different group").check();
    await page.getByText("Add only").click();
    await page.getByText("2 participants", { exact: true }).waitFor();

    await openSheet(clinic, page);
    await page.keyboard.type("nnnyyyyyy");
    await saveSheet(page);
    await page.getByText("A false start, or the wrong form?").click();
    await page.getByLabel("Why it is void").fill("Wrong form");
    await page.getByText("Void this visit").click();
    await page.waitForSelector("#state[data-state=voided]");
    await look(page, "voided");
    await page.getByText("Restore this visit").click();
    await page.waitForSelector("#state[data-state=finished]");
    assert.equal(clinic.stored("P1").trials.length, 6);
  });

  test("a tablet that was offline stores what came before a stop, and the rest only if the test resumes", async (t) => {
    const { clinic, page } = await sitDown(t, browser);
    const { session, link } = await clinic.begin("P1", { protocol: "plain" });
    const tablet = await device(t, browser, TABLET);
    const person = new Participant(await visit(tablet, link), "touch");
    await person.goOnFrom("welcome");
    await person.seesPicture(0);
    await person.page.waitForLoadState("networkidle");
    await tablet.setOffline(true);
    await person.answer(0);
    await person.seesPicture(1);
    await clinic.post(`${session}/command`, { command: "stop", reason: "Withdrew" });
    await person.page.waitForTimeout(3000);
    await person.answer(1);
    await tablet.setOffline(false);
    await person.sees("saved");
    assert.equal(clinic.stored("P1").trials.length, 1);

    await page.goto(clinic.url + session);
    await page.getByRole("button", { name: "Resume" }).click();
    await page.getByText("2 of 6 answered").waitFor();
  });

  test("the Data page's CSV comes with its marks", async (t) => {
    const { clinic, page } = await sitDown(t, browser);
    const { session } = await clinic.begin("P1", { protocol: "plain" });
    await page.goto(clinic.url + session);
    await page.click("#entry svg[tabindex]", { position: { x: 60, y: 60 } });
    await page.click("#entry [value=yes]");
    await page.getByText("1 of 6 answered").waitFor();
    await page.getByRole("link", { name: "Data" }).click();
    await page.selectOption("[name=format]", "csv");
    assert.match(await download(page, "text=Download"), /^PK[^]*_marks\.csv/);
  });
});
