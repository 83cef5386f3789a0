#include "server/assets.h"

#include <glib.h>

#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ":\n"                                                 \
            ".incbin \"" PERFGLASS_BUNDLE_FOLDER "/" file "\"\n" #symbol "_end:\n"                 \
            ".popsection");                                                                        \
    __attribute__((visibility("hidden"))) extern const uint8_t(symbol)[], symbol##_end[]

EMBED(index_html, "index.html");
EMBED(icon_svg, "icon.svg");
EMBED(main_js, "main.js");
EMBED(main_css, "main.css");

static const struct asset assets[] = {
    {"", "text/html; charset=utf-8", index_html, index_html_end},
    {"icon.svg", "image/svg+xml", icon_svg, icon_svg_end},
    {"main.js", "text/javascript; charset=utf-8", main_js, main_js_end},
    {"main.css", "text/css; charset=utf-8", main_css, main_css_end},
};

const struct asset *asset_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(assets); i++) {
        if (strcmp(assets[i].name, name) == 0)
            return &assets[i];
    }
    return NULL;
}
