export const HELP = `usage: tally COMMAND
  count WORD...   counts the words
  serve           counts the paths that it is asked for
  greet NAME      runs the shipped app`;
