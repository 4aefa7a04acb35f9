# Loaded before a table test of coreutils, grep or sed. It notes each row as the package's own driver runs it.
package Tables;

use strict;
use warnings;
use Record;

my ($row, @checks);

BEGIN {
    *CORE::GLOBAL::system = sub {
        my $command = $_[0];
        if ($row && !$row->{command} && $command =~ s/ > \S+\.O 2> \S+\.E$//) {
            my @variables = map { exists $ENV{$_} ? "export $_=" . quoted($ENV{$_}) . "\n" : '' }
                qw(LC_ALL LANG LANGUAGE TZ TERM LS_COLORS COLUMNS TMPDIR QUOTING_STYLE);
            $row->{setup} = files(0) . join '', @variables;
            $row->{command} = $command;
        }
        CORE::system(@_);
    };
}
use Coreutils ();

# The rows' substitutions are simple enough for sed. If one is not, the original fails that row too, and it is not counted.
sub for_sed { $_[0] =~ s/\\d/[0-9]/gr =~ s/\$(\d)/\\$1/gr =~ s{^s/\^?([^/]*)\\n//$}{/$1\$/d}r }

no warnings qw(redefine prototype);
my $run_tests = \&Coreutils::run_tests;

*Coreutils::_compare_files = sub {
    my (undef, undef, $stream, $actual, $expected) = @_;
    # Of two files to compare, the first is the one that the command did not write.
    ($actual, $expected) = ($expected, $actual) if !$stream && $actual =~ /^\Q$row->{name}\E\.\d+$/ && $row->{literal_first};
    my $file = $stream ? "/tmp/$stream" : quoted($actual);
    my $substitution = $stream && $row->{ uc($stream) . '_SUBST' };
    push @checks, 'sed -Ei ' . quoted(for_sed $substitution) . " $file" if $substitution;
    push @checks, "same $file " . format_of(contents $expected);
    0;
};

*Coreutils::run_tests = sub ($$$$$) {
    my ($title, $program, $rows) = @_;
    for my $spec (@$rows) {
        $row = { name => $spec->[0], map { ref eq 'HASH' ? %$_ : () } @$spec };
        $row->{literal_first} = $row->{CMP} && !ref $row->{CMP}[0];
        @checks = ();
        eval { $run_tests->($title, $program, [$spec], 0, 0) };
        next unless @checks;
        my $name = (ref $program ? $$program : $program) . " $row->{name}";
        emit "row() {\nenter\n$row->{setup}echo ", quoted($row->{command}), "\n",
            'sh -c ', quoted("$row->{command} >/tmp/out 2>/tmp/err"), "\n",
            'ended $? ', $row->{EXIT} // 0, " || { cat /tmp/out /tmp/err; return 1; }\n",
            join(" &&\n", @checks), "\n}\ncheck ", quoted($name), " row\n";
    }
    undef $row;
    0;
};

1;
