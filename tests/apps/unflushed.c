/* Prints a line without flushing it, then runs the program in its arguments. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    pid_t child = fork();
    if (child == 0) return execv(argv[1], argv + 1);
    printf("never flushed\n");
    return waitpid(child, NULL, 0) < 0;
}
