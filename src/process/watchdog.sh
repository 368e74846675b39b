# Usage: watchdog FOLDER. Each child of the host writes "service PID" or "keeper PID" to standard
# input. When that closes or SIGTERM arrives, the host is dead: end them all and remove FOLDER.
folder=$1 services= keepers=

# Sets state, parent and born. The name that precedes them may hold anything, newlines too.
inspect() {
    stat=
    while read -r part; do stat=$part; done <"/proc/$1/stat"
    set -- ${stat##*) }
    state=$1 parent=$2 born=${20}
    [ -n "$born" ]
}

# Whether PID:BORN still runs; the time of birth tells it from a later process with its pid.
runs() {
    pid=${1%:*}
    inspect "$pid" && [ "$born" = "${1#*:}" ] && [ "$state" != Z ]
}

list_children() {
    children=
    if [ -e "/proc/$1/task/$1/children" ]; then
        read -r children <"/proc/$1/task/$1/children"
    else
        for entry in /proc/[0-9]*; do
            inspect "${entry#/proc/}" && [ "$parent" = "$1" ] && children="$children ${entry#/proc/}"
        done
    fi
}

# A stopped keeper inherits orphans and reaps none, so the pids of its children stay theirs.
kill_below() {
    kill -s STOP "$1"
    settled=none rounds=0
    while [ $((rounds += 1)) -lt 500 ]; do
        list_children "$1"
        [ "$children" = "$settled" ] && break
        settled=$children
        for child in $children; do
            kill -s KILL "$child"
            inspect "$child" && [ "$state" != Z ] && settled=none
        done
        [ "$settled" = none ] && sleep 0.01
    done
    kill -s CONT "$1"
}

clean_up() {
    trap '' HUP INT TERM
    for one in $keepers; do runs "$one" && kill_below "$pid"; done
    for one in $services; do runs "$one" && kill -s TERM -- "-$pid" && kill -s CONT -- "-$pid"; done
    rounds=0
    for one in $keepers $services; do
        while runs "$one" && [ $((rounds += 1)) -lt 100 ]; do sleep 0.02; done
        runs "$one" && kill -s KILL -- "-$pid"
    done
    rm -rf -- "$folder" || { chmod -R u+rwx -- "$folder"; rm -rf -- "$folder"; }
    rmdir -- "${folder%/*}"
    exit
}

note_children() {
    while read -r role pid && [ "$role" != end ]; do
        inspect "$pid" || continue
        case $role in
            service) services="$services $pid:$born" ;;
            keeper) keepers="$keepers $pid:$born" ;;
        esac
    done
}

# A fork of the host may hold the input open, so a signal puts an end mark after what is unread.
trap 'trap "" HUP INT TERM; echo end >/proc/self/fd/0; note_children; clean_up' HUP INT TERM
note_children
clean_up
