// The part of space around the player, which a thread of its own makes.
#ifndef COMETS_SECTORS_H
#define COMETS_SECTORS_H

void stream_next_sector(void);
int count_visible_comets(void);

#endif
