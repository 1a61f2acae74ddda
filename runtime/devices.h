#ifndef TOPSEL_DEVICES_H
#define TOPSEL_DEVICES_H

#include "backend.h"

/* The device that `id` names; the default one if it is NULL. */
topsel_status topsel_find_device(const char *id, const topsel_device_record **device);

#endif
