/* An agent that does as little as it can while it plays as `memory` does. */
#include <stdio.h>
#include <string.h>

int main(void) {
    int kinds[256], cards = 0, first = -1, a, b, c; /* a kind of -1 is unseen, and -2 is taken */
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "shown %d %d %d", &a, &b, &c) == 3) {
            kinds[b] = c;
        } else if (sscanf(line, "taken %d %d %d", &a, &b, &c) == 3) {
            kinds[b] = kinds[c] = -2;
        } else if (sscanf(line, "game %d", &a) == 1) {
            cards = 2 * a;
            memset(kinds, -1, sizeof kinds);
        } else if (sscanf(line, "pick %d", &a) == 1) {
            int unseen = -1, known = -1, seen[128] = {0};
            for (int at = 0; at < cards; at++) {
                if (kinds[at] == -1) unseen = at;
                if (kinds[at] < 0) continue;
                if (a == 1 ? seen[kinds[at]]++ : at != first && kinds[at] == kinds[first]) known = at;
            }
            first = known >= 0 ? known : unseen;
            printf("%d\n", first);
            fflush(stdout);
        }
    }
}
