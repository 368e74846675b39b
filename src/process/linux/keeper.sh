# Usage: keeper PROGRAM [ARG]... Runs the program, and stays to adopt and reap its orphans.
# Descriptors 0 and 2 talk to the host, 3 is the program's standard error, 4 closes with the session.
# With $glass_pipe set, 5 is a socket that the program gets as 3 and 4, which is what Chromium expects.

# As `sh`, bash would not remark on a signal.
command set +o posix 2>/dev/null

# Handled rather than ignored, because the program would inherit ignoring.
trap : HUP INT QUIT TERM USR1 USR2 PIPE ALRM

# Sent once everything below has been killed; the program must not start after that.
trap 'glass_dismissed=1' URG

# The anchor gives the last line something to wait for; a shell reaps only while it waits.
(
    trap '' HUP INT QUIT TERM USR1 USR2 PIPE ALRM
    echo glass:ready >&2
    read -r glass_line <&4
) &
read -r glass_line && [ -z "$glass_dismissed" ] || exit

# If a signal ends the program the shell remarks on it, which is how the host can tell.
if [ -n "$glass_pipe" ]; then
    (exec "$@" </dev/null 2>&3 3<&5 4>&5 5>&-)
else
    (exec "$@" </dev/null 2>&3 3>&- 4>&-)
fi
glass_status=$?
trap '' HUP INT QUIT TERM USR1 USR2 PIPE ALRM URG
echo "glass:exit $glass_status" >&2
wait
