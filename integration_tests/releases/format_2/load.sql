-- What arrives in the source before each build.
create table if not exists arrivals (id integer, amount integer, loaded_at timestamp);
insert into arrivals
select (select count(*) from arrivals) + n, if({bad}, 3 - 2 * n, n), timestamp '{now}' - n * interval '1 minute'
from generate_series(1, 2) numbers (n);
