# Runs one of findutils' DejaGnu tests, and notes each run of find or xargs with its files and its expected result.

set test [lindex $argv 0]
set base [file rootname $test]
set FTSFIND find
set FINDFLAGS {}
set XARGS xargs
set XARGSFLAGS {}
set count 0

proc quoted {words} { join [lmap word $words { format "'%s'" [string map {' '\\''} $word] }] }

proc emit {command check} {
    set files [exec perl -MRecord -e {print files(1)}]
    puts "row() {\nenter\n$files\n$command >/tmp/out 2>/tmp/err\nstatus=\$?\ncat /tmp/err\n$check\n}"
    puts "check [file tail $::base].[incr ::count] row"
}

proc expected {suffix} { expr {[file exists $::base.$suffix] ? "$::base.$suffix" : "/dev/null"} }

proc find_start {outcome options {input ""} {output ""} {setup ""}} {
    uplevel #0 $setup
    # Tcl's exec also counts a message as a failure.
    set success {{ ((status == 0)) && [[ ! -s /tmp/err ]]; }}
    set wanted [expr {[string match *f* $outcome] ? "! $success" : $success}]
    emit "find [quoted [eval list $options]]" "diff -u <(sort [expected xo]) <(sort /tmp/out) && $wanted"
    catch { eval exec find $options }
}

proc xargs_start {outcome options {input ""} {messages ""} {command ""}} {
    set status [switch -glob $outcome { p* { expr 0 } f* { expr 1 } default { set outcome } }]
    set input [expr {$input eq "" ? "/dev/null" : "[file dirname [file dirname $::base]]/inputs/$input"}]
    set command [expr {$command eq "" ? "xargs $options" : $command}]
    set check "diff -u [expected xo] /tmp/out && ended \$status $status"
    if {![string match s* $messages]} { append check " && diff -u [expected xe] /tmp/err" }
    emit "[quoted [eval list $command]] <$input" $check
}

proc touch {args} { foreach name $args { close [open $name a] } }
proc mkdir {name} { file mkdir $name }
proc safe_path {} { return 1 }
proc fs_superuser {} { return 0 }
foreach unheard {send_log verbose warning untested unresolved pass fail} { proc $unheard {args} {} }

source $test
