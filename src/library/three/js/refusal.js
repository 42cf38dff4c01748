// The error by which these modules turn a request down. The engine's caller makes a diagnostic of it.

/** @typedef {'unknown-feature' | 'impossible-variant' | 'library-fault' | 'library' | 'config' | 'import'} Code */

export class Refusal extends Error {
  /**
   * @param {Code} code
   * @param {string} message
   * @param {{ keys?: string[], given?: string, known?: string[] }} [details] The variant keys at fault; a wrong name,
   *   and the names that would have done.
   */
  constructor(code, message, details) {
    super(message);
    this.refusal = JSON.stringify({ code, message, ...details });
  }
}
