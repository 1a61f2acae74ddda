#ifndef TOPSEL_CHAIN_H
#define TOPSEL_CHAIN_H

#include "suite.h"

/* For a case that check_head() has run: does the same work with the public filter-decode, NMS and
 * gather, with no host round trip between them, and asserts that the bytes are the same. */
void assert_chain_agrees(head_case *c);

#endif
