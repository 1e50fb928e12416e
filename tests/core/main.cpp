#include "tests/support/catch.h"

int main(int count, char** arguments) {
    return runCatch(count, arguments);
}
