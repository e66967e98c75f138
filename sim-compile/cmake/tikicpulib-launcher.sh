# Takes bisheng's path and a command of the C++ compiler. Sources of targets that link tikicpulib go to bisheng.
bisheng=$1
shift
case " $* " in
*" --run-mode=cpu "*)
    shift
    exec "$bisheng" -x asc "$@"
    ;;
*) exec "$@" ;;
esac
