// Chooses the subcommand. No locale is ever set, so arguments are bytes and numbers have one form.
#pragma once

// Takes main's arguments, and gives the exit status.
int dispatch(int argc, char **argv);
