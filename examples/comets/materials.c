#include "materials.h"

#include <GL/glcorearb.h>
#include <stdio.h>
#include <unistd.h>

enum { ROCK_LAYERS = 2, ICE_LAYERS = 400, LAYER_BYTES = 96 };

static const char vertex_source[] = "#version 330 core\n"
                                    "layout(location = 0) in vec2 place;\n"
                                    "void main() { gl_Position = vec4(place, 0.0, 1.0); }\n";

// Each run gets other shaders, as after an update of the game, so the driver's cache has none.
static void write_fragment_source(FILE *out, int layers) {
    fprintf(out, "#version 330 core\nout vec4 color;\nvoid main() {\n");
    fprintf(out, "vec2 glow = gl_FragCoord.xy / %d.0;\n", (int)getpid());
    for (int layer = 0; layer < layers; layer++)
        fprintf(out, "vec2 layer%d = fract(glow.yx * %d.5 + glow);\n", layer, layer);
    fprintf(out, "color = vec4(layer0, layer%d);\n}\n", layers - 1);
}

void load_material(material which) {
    static char fragment_source[(ICE_LAYERS + 2) * LAYER_BYTES];
    FILE *out = fmemopen(fragment_source, sizeof fragment_source, "w");
    write_fragment_source(out, which == ICE ? ICE_LAYERS : ROCK_LAYERS);
    fclose(out);

    const char *sources[] = {vertex_source, fragment_source};
    GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, &sources[i], NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    glDeleteProgram(program);
}
