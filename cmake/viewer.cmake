# Bundles web/ into the files that src/server/assets.c embeds.

find_program(NPM npm)
if(NOT NPM)
  message(FATAL_ERROR "The viewer needs npm. -DPERFGLASS_VIEWER=OFF builds the command line alone.")
endif()

set(bundle_folder ${PROJECT_BINARY_DIR}/web)
set(bundle index.html icon.svg main.js main.css)
list(TRANSFORM bundle PREPEND ${bundle_folder}/)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/src/*)

add_custom_command(
  OUTPUT ${bundle}
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/setup-web build
  COMMAND ${NPM} run --silent --no-update-notifier bundle -- --outdir=${bundle_folder}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web
  DEPENDS ${web_sources} web/package.json web/package-lock.json web/tsconfig.json
  COMMENT "Bundling the viewer"
  VERBATIM)

set_source_files_properties(src/server/assets.c PROPERTIES
  OBJECT_DEPENDS "${bundle}"
  COMPILE_DEFINITIONS PERFGLASS_BUNDLE_FOLDER="${bundle_folder}")
