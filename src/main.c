#include "host/host.h"

int main(int argc, char **argv) { return host_run("return require('tcm.main')(...)", argc, argv); }
