#pragma once

// A file of ours must not take the number of a closed standard stream, or messages would land in
// it.
void closed_streams_reserve(void);
