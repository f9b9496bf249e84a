// Writes what detail builds have counted on the host: traffic, heat, sites and offsets.
#pragma once

// For the contexts that changed.
void host_detail_write(void);
