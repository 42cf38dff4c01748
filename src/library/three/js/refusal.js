// The error by which these modules turn a request down. The engine's caller makes a diagnostic of it.

/** @typedef {'unknown-feature' | 'impossible-variant' | 'library-fault' | 'library' | 'config' | 'import'} Code */

export class Refusal extends Error {
  /**
   * @param {Code} code
   * @param {string} message
   * @param {{ given: string, known: string[] }} [choice] A wrong name, and the names that would have done.
   */
  constructor(code, message, choice) {
    super(message);
    this.refusal = JSON.stringify({ code, message, ...choice });
  }
}
