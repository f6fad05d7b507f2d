// Swaps a window of SDL2 or GLFW 21 times.
#include <GLFW/glfw3.h>
#include <SDL2/SDL.h>
#include <string.h>

enum { SWAPS = 21 };

static int swap_with_sdl(void) {
    SDL_Window *window = SDL_Init(SDL_INIT_VIDEO) == 0
                             ? SDL_CreateWindow("", 0, 0, 64, 64, SDL_WINDOW_OPENGL)
                             : NULL;
    SDL_GLContext context = window ? SDL_GL_CreateContext(window) : NULL;
    if (!context) return 99;
    for (int i = 0; i < SWAPS; i++) SDL_GL_SwapWindow(window);
    SDL_GL_DeleteContext(context);
    SDL_Quit();
    return 0;
}

static int swap_with_glfw(int api) {
    if (!glfwInit()) return 99;
    glfwWindowHint(GLFW_CONTEXT_CREATION_API, api);
    GLFWwindow *window = glfwCreateWindow(64, 64, "", NULL, NULL);
    if (!window) return 99;
    glfwMakeContextCurrent(window);
    // Making the window has swapped it once.
    for (int i = 1; i < SWAPS; i++) glfwSwapBuffers(window);
    glfwTerminate();
    return 0;
}

int main(int count, char **words) {
    const char *way = count == 2 ? words[1] : "";
    if (strcmp(way, "sdl") == 0) return swap_with_sdl();
    if (strcmp(way, "glfw") == 0) return swap_with_glfw(GLFW_NATIVE_CONTEXT_API);
    return strcmp(way, "glfw-egl") == 0 ? swap_with_glfw(GLFW_EGL_CONTEXT_API) : 99;
}
