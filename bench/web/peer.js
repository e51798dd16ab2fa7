// usage: node peer.js CHROMIUM STEPS [FOLDER]      with a folder, it takes a screenshot after each step
const {chromium} = require('playwright-core');
const [executablePath, steps, folder] = process.argv.slice(2);

(async () => {
  const browser = await chromium.launch({executablePath, headless: true});
  const page = await browser.newPage({viewport: {width: 1280, height: 800}});
  const exact = true;
  for (const [i, {Action, Name, Value}] of JSON.parse(steps).entries()) {
    await {
      goto: () => page.goto(Value),
      fill: () => page.getByLabel(Name, {exact}).fill(Value),
      select: () => page.getByLabel(Name, {exact}).selectOption({label: Value}),
      check: () => page.getByLabel(Name, {exact}).check(),
      click: () => page.getByRole('button', {name: Name, exact}).click(),
      see: () => page.getByText(Name, {exact}).waitFor(),
      title: () => page.waitForFunction(title => document.title === title, Name),
    }[Action]();
    if (folder) await page.screenshot({path: `${folder}/${i + 1}.png`});
  }
  await browser.close();
})();
