#define CATCH_CONFIG_RUNNER
#include "tests/support/catch.h"

int runCatch(int count, char** arguments) {
    return Catch::Session().run(count, arguments);
}
