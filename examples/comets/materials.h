#ifndef COMETS_MATERIALS_H
#define COMETS_MATERIALS_H

typedef enum { ROCK, ICE } material;

// Compiles its shaders, and draws with it from now on.
void load_material(material which);

#endif
