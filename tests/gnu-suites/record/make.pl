# Runs one of GNU make's scripts through its own driver, and notes each run of make with the answer that is expected of it.

use Record;
use Cwd;
use FindBin;

my ($setup, $command, $status, $count);

sub install_hooks {
    no warnings 'redefine';
    my ($run, $with_options) = (\&run_command_with_output, \&run_make_with_options);
    *run_make_with_options = sub {
        local *run_command_with_output = sub {
            my ($log, @words) = @_;
            my %variables = (%makeENV, %extraENV);
            my $directory = getcwd;
            chdir '/workspace/test';
            $setup = files(1, qr/\.(log|base|diff|run)(\.\d+)?$|^\.\/scripts$/) . 'cd ' . quoted($directory) . "\n";
            chdir $directory;
            @words = ('sh', '-c', @words) if @words == 1;
            $command = join ' ', 'env -i', map { quoted $_ } (map { "$_=$variables{$_}" } sort keys %variables), @words;
            $run->(@_);
        };
        $status = $_[3] // 0;
        $with_options->(@_);
    };
    *compare_output = sub {
        my ($answer) = @_;
        $tests_run++;
        return 1 unless $command;
        my $check = !defined $answer ? 'true'
            : $answer =~ m{^/(.+)/$} ? 'grep -qzP -- ' . quoted($1) . ' /tmp/out || { cat /tmp/out; false; }'
            : 'same /tmp/out ' . format_of($answer);
        my $ending = $status & 127 ? 128 + ($status & 127) : $status >> 8;
        emit "row() {\nenter\n${setup}timeout 20 $command >/tmp/out 2>&1\nstatus=\$?\n",
            "sed -i '/modification time .*in the future/d; /Clock skew detected/d' /tmp/out\n",
            "{ $check; } && ended \$status $ending\n}\ncheck ", ++$count, " row\n";
        undef $command;
        1;
    };
}

# The driver's last statement starts it, so the hooks go in just before.
my $driver = contents '/gnu/make/tests/run_make_tests.pl';
$driver =~ s/^exit !&toplevel;/install_hooks(); $&/m or die 'the driver has changed';
$FindBin::Bin = '/gnu/make/tests';
$driver =~ s{s/#HELPER#/.*}{s,#HELPER#,/gnu/harness/bin/thelp,g;};
eval $driver;
die $@;
