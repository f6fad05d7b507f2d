// The dock as a user has it: its tabs, its buttons and the text of its tables.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';

const PATIENCE_MS = 30_000;

/** Asserts that what `read` gives comes to be `expected`: a pattern, or a value. */
export async function assertBecomes(read, expected) {
  const check = expected instanceof RegExp ? assert.match : assert.deepEqual;
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(20)) {
    try {
      return check(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export class Dock {
  constructor(page) {
    this.page = page;
    this.element = page.locator('.dock');
    /** Only the one that is shown. */
    this.panel = page.getByRole('tabpanel');
  }

  show(title) {
    return this.element.getByRole('tab', { name: title }).click();
  }

  press(name) {
    const as = (role) => this.element.getByRole(role, { name, exact: true });
    return as('button').or(as('radio')).click();
  }

  table(label) {
    return this.panel.locator(`.table[aria-label="${label}"]`);
  }

  /** The first row that has a cell with just that text. */
  row(label, text) {
    const has = this.page.getByRole('gridcell').getByText(text, { exact: true });
    return this.table(label).getByRole('row').filter({ has }).first();
  }

  /** The rows that have elements, each as the texts of some columns with " | " between them. */
  rows(label, columns) {
    return this.table(label)
      .locator('[aria-selected]')
      .evaluateAll(
        (rows, wanted) =>
          rows.map((row) => wanted.map((index) => row.children[index].textContent).join(' | ')),
        columns,
      );
  }

  assertRows(label, columns, expected) {
    return assertBecomes(() => this.rows(label, columns), expected);
  }

  /** Of the panel that is shown, on one line. */
  assertText(pattern) {
    return assertBecomes(async () => (await this.panel.innerText()).replace(/\s+/g, ' '), pattern);
  }

  assertScope(pattern) {
    return assertBecomes(() => this.element.locator('.scope').innerText(), pattern);
  }

  async copy(label) {
    await this.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    const button = this.table(label).getByRole('button', { name: 'Copy as CSV' });
    await button.click();
    await button.getByText('✓').waitFor();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
