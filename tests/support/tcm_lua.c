// tcm-lua SCRIPT [ARG...]: runs a script as tcm's main task, with all of tcm's modules at hand.
#include "host/host.h"

int main(int argc, char **argv) {
  return host_run("local args = ...\n"
                  "local script = assert(loadfile(args[1]))\n"
                  "collectgarbage('restart')\n"
                  "return require('tcm.async').run(script, table.unpack(args, 2))",
                  argc, argv);
}
