// transform.cjs's hook for a Node that runs hooks only on a thread of their own.
import standIn from './stand-in.cjs';

/** @type {string[]} */
let urls = [];

/** @param {string[]} wanted */
export function initialize(wanted) {
  urls = wanted;
}

/** @type {(url: string, context: object, next: Function) => Promise<object>} */
export const load = async (url, context, next) => standIn(urls, url, await next(url, context));
